# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with setting.sh and ci-steps.sh
# With no binary given, the GitHub action builds its own checkout, once in a job, and leaves that checkout as it was.

run_parts ci-steps
action_path="$work/the action"
mkdir "$action_path" calling
git -C "$repo" ls-files -z | tar -C "$repo" --null --files-from - -c | tar -C "$action_path" -x
checksums() { find "$action_path" -type f -exec cksum {} + | sort; }
checksums >action-before.txt

# The caller's own choice of toolchain is not the action's.
cd calling || exit
printf '%s\n' '[toolchain]' 'path = "/absent"' >rust-toolchain.toml
echo orders:6:3:2 >topics.txt

mkdir no-cargo
ln -s "$(command -v cksum)" "$(command -v cut)" no-cargo/
action_exits 2 "${check_step[@]}" "PATH=$PWD/no-cargo"
said 'cargo is not on PATH'

action_exits 0 "${check_step[@]}"
said 'Compiling topic-preflight'
said 'ready: 1 topic on 3 brokers'
checksums >../action-after.txt
exits 0 diff ../action-before.txt ../action-after.txt

# A later step needs no cargo.
action_exits 0 "${smoke_step[@]}" "bootstrap-servers=$kafka_bootstrap" "PATH=$PWD/no-cargo"
said 'smoke passed: 3 brokers'
