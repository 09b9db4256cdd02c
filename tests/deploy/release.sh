# shellcheck shell=bash disable=SC2154 # variables come from setting.sh
# A whole release: its files, both binaries against the real cluster, and a push to a registry on loopback.

"$repo/scripts/require" file skopeo htpasswd qemu-aarch64 qemu-x86_64
registry_folder=$("$repo/scripts/require-unpacked" docker-registry)
mkdir -p releasing/bin && cd releasing || exit
version=$("$stage/src/out/topic-preflight" --version | cut -d ' ' -f 2)

# The stand-in for `gh` keeps what it is given, and has a release once one was created.
cat >bin/gh <<'SCRIPT'
#!/bin/sh
case "$1 $2" in
  'release view') test -f "$GH_KEPT/arguments" || { echo "${GH_ERROR:-release not found}" >&2 && exit 1; } ;;
  'release create')
    printf '%s\n' "$@" >"$GH_KEPT/arguments"
    while [ "$1" != --notes-file ]; do shift; done
    cp "$2" "$GH_KEPT/notes" ;;
  *) exit 2 ;;
esac
SCRIPT
chmod +x bin/gh
registry=127.0.0.1:$(spare_port 8)
release=(env "PATH=$PWD/bin:$PATH" "GH_KEPT=$PWD" "SSL_CERT_FILE=$work/tls/ca.crt" "REGISTRY=$registry"
  GITHUB_SERVER_URL=https://git.test GITHUB_REPOSITORY=Some-Owner/Gate GITHUB_ACTOR=releaser "GH_TOKEN=$password")
script=$repo/scripts/release

for command in build publish; do
  exits 1 "${release[@]}" "$script" "$command" out v0.0.1
  said "the tag is 'v0.0.1', but Cargo.toml has version $version"
done
[[ ! -e out ]] || fail "a wrong tag started a build"
exits 0 "${release[@]}" "$script" build out "v$version"
exits 1 "${release[@]}" "$script" build out
said 'is not empty'

exits 0 env -C out sha256sum --check --strict SHA256SUMS
exits 0 diff <(cut -d ' ' -f 3 out/SHA256SUMS | sort) <(cd out && printf '%s\n' topic-preflight-* | sort)
image_archive=oci-archive:out/topic-preflight-$version.oci.tar
exits 0 skopeo inspect --raw "$image_archive"
platforms=$(jq -r '[.manifests[].platform | "\(.os)/\(.architecture)"] | sort | join(" ")' "$work/said")
[[ $platforms == 'linux/amd64 linux/arm64' ]] || fail "the image is for $platforms"

declare -A elf_machine=([amd64]=x86-64 [arm64]=aarch64)
for arch in amd64 arm64; do
  name=topic-preflight-$version-linux-$arch
  tar -xzf "out/$name.tar.gz"
  mv "$name" "$arch"
  exits 0 diff <(find "$arch" -type f -size +0 -printf '%P\n' | LC_ALL=C sort) <(printf '%s\n' LICENSE RUST-NOTICES.html \
    THIRD-PARTY-NOTICES.txt completions/{_topic-preflight,topic-preflight.bash,topic-preflight.fish} topic-preflight)
  exits 0 cmp "$arch/LICENSE" "$repo/LICENSE"
  exits 0 bash -c "source $arch/completions/topic-preflight.bash && complete -p topic-preflight"

  exits 0 file --brief "$arch/topic-preflight"
  said "${elf_machine[$arch]}"
  said static
  exits 1 grep -aoF -e "$repo/" -e "${CARGO_HOME:-$HOME/.cargo}/" -e "$(rustc --print sysroot)/" "$arch/topic-preflight"

  sbom=out/$name.cdx.json
  exits 0 jq -e ".bomFormat == \"CycloneDX\" and .metadata.component.version == \"$version\"" "$sbom"
  exits 0 jq -e '[.components[].name] | index("rustls") and index("glibc")' "$sbom"
  # A test dependency, a build dependency, a procedural macro and a crate for another system.
  exits 0 jq -e 'any(.components[].name; IN("insta", "cc", "serde_derive", "windows-sys")) | not' "$sbom"
  # Each crate of the SBOM has a licence text in the notices.
  notices=$arch/THIRD-PARTY-NOTICES.txt
  exits 0 diff <(sed -n 's/^======== //p' "$notices" | sed 's/, /\n/g' | grep ' ' | sort -u) \
    <(jq -r '.components[] | select(.purl and .name != "topic-preflight") | "\(.name) \(.version)"' "$sbom" | sort)
  exits 0 grep -F 'GNU LESSER GENERAL PUBLIC LICENSE' "$notices"

  exits 0 skopeo --override-arch "$arch" copy "$image_archive" "dir:image-$arch"
  exits 0 skopeo inspect --config "dir:image-$arch"
  said "\"architecture\": \"$arch\""
  said https://git.test/Some-Owner/Gate
  layer=image-$arch/$(jq -r '.layers[0].digest | ltrimstr("sha256:")' "image-$arch/manifest.json")
  exits 0 cmp <(tar -xOf "$layer" topic-preflight) "$arch/topic-preflight"
  exits 0 cmp <(tar -xOf "$layer" licenses/THIRD-PARTY-NOTICES.txt) "$notices"

  gate=("$arch/topic-preflight")
  if [[ $arch != $(dpkg --print-architecture) ]]; then gate=("qemu-${elf_machine[$arch]/-/_}" "${gate[@]}"); fi
  secure=(env "KAFKA_BOOTSTRAP_SERVERS=$secure_bootstrap" KAFKA_SECURITY_PROTOCOL=SASL_SSL KAFKA_SASL_MECHANISM=SCRAM-SHA-512
    KAFKA_SASL_USERNAME=shop "KAFKA_SASL_PASSWORD=$password" "KAFKA_SSL_CA_LOCATION=$work/tls/ca.crt")
  exits 0 "${secure[@]}" PREFLIGHT_TOPICS=orders:6:3:2,payments:12:3 "${gate[@]}"
  said 'ready: 2 topics on 3 brokers'
  exits 1 "${secure[@]}" PREFLIGHT_TOPICS=orders:7 PREFLIGHT_GRACE=0 "${gate[@]}"
  said 'has 6 partitions'
  survives_a_backtrace "PATH=$PATH" "${gate[@]}"
done

htpasswd -Bbc htpasswd releaser "$password" 2>/dev/null
cat >registry.yaml <<YAML
version: 0.1
storage: {filesystem: {rootdirectory: $PWD/registry}}
auth: {htpasswd: {realm: test, path: $PWD/htpasswd}}
http: {addr: "$registry", tls: {certificate: $work/tls/broker.pem, key: $work/tls/broker.key}}
YAML
in_background "$registry_folder/docker-registry" serve registry.yaml
ask_registry() { curl --noproxy '*' -fsS --cacert "$work/tls/ca.crt" --user "releaser:$password" "https://$registry/v2/$1" "${@:2}"; }
eventually ask_registry ''

cp -r out changed
echo >>"changed/topic-preflight-$version-linux-arm64.tar.gz"
exits 1 "${release[@]}" "$script" publish changed "v$version"
said 'have changed since they were built'
exits 1 "${release[@]}" GH_TOKEN=wrong "$script" publish out "v$version"
said 'invalid username/password'
exits 1 "${release[@]}" 'GH_ERROR=HTTP 502' "$script" publish out "v$version"
said 'did not say whether'
[[ ! -e arguments && ! -e registry ]] || fail "a refused release was published"

exits 0 "${release[@]}" "$script" publish out "v$version"
! grep -qF "$password" "$work/said" arguments notes || fail "the token was shown"
exits 0 ask_registry "some-owner/gate/manifests/$version" --header 'Accept: application/vnd.oci.image.index.v1+json'
digest=sha256:$(sha256sum <"$work/said" | cut -d ' ' -f 1)
exits 0 diff <("${release[@]}" "$script" subject out) <(printf '%s\n' "name=$registry/some-owner/gate" "digest=$digest")
exits 0 cat arguments notes
for file in "$PWD"/out/*; do said "$file"; done
said "v$version"
said Some-Owner/Gate
said "$registry/some-owner/gate:$version@$digest"
exits 1 "${release[@]}" "$script" publish out "v$version"
said 'is released already'
