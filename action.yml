name: topic-preflight
description: Checks that a Kafka cluster has the topics that an application needs. Other settings, and all secrets, come from the step's env.
inputs:
  command:
    description: check, validate, audit or smoke.
    default: check
  bootstrap-servers:
    description: The cluster, as host:port with commas between several. In place of KAFKA_BOOTSTRAP_SERVERS.
  topics:
    description: The required topics, as contract text. In place of PREFLIGHT_TOPICS.
  topics-file:
    description: Files or folders that hold the required topics, with commas between several. In place of PREFLIGHT_TOPICS_FILE.
  mode:
    description: prod, which only reads, dry-run or dev. smoke needs dev. In place of PREFLIGHT_MODE.
  timeout:
    description: The gate's deadline, such as 2m, or once. In place of PREFLIGHT_TIMEOUT.
  junit-file:
    description: Where to write a JUnit report. In place of PREFLIGHT_JUNIT_FILE.
  binary:
    description: The path of a topic-preflight binary. Without it, the action builds its own checkout with cargo, once in a job.
outputs:
  exit-code:
    description: The gate's exit code. It is empty if the gate could not be built.
    value: ${{ steps.gate.outputs.exit-code }}
runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      # Inputs reach the script only as variables, so that none of them is ever read as code.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BOOTSTRAP_SERVERS: ${{ inputs.bootstrap-servers }}
        INPUT_TOPICS: ${{ inputs.topics }}
        INPUT_TOPICS_FILE: ${{ inputs.topics-file }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_JUNIT_FILE: ${{ inputs.junit-file }}
        INPUT_BINARY: ${{ inputs.binary }}
      run: |
        set -euo pipefail
        finish() {
          echo "exit-code=$1" >>"$GITHUB_OUTPUT"
          exit "$1"
        }
        refuse() {
          echo "::error title=topic-preflight settings::$1"
          finish 2
        }

        # Any other word, such as --version, could exit 0 with nothing checked.
        command=${INPUT_COMMAND:-check}
        case $command in
          check | validate | audit | smoke) ;;
          *) refuse "the input command is not one of check, validate, audit, smoke" ;;
        esac

        if [[ -n $INPUT_BINARY ]]; then
          gate=$INPUT_BINARY
          [[ $gate == /* ]] || gate=./$gate
          [[ -f $gate && -x $gate ]] || refuse "the input binary is not the path of an executable file"
        else
          # A job may use two versions of the action, and each has a checkout of its own.
          folder=$RUNNER_TEMP/topic-preflight-$(cksum <<<"$GITHUB_ACTION_PATH" | cut -d ' ' -f 1)
          gate=$folder/bin/topic-preflight
          if [[ ! -x $gate ]]; then
            command -v cargo >/dev/null || refuse "cargo is not on PATH: install Rust in an earlier step, or give the input binary"
            echo "::group::Build topic-preflight"
            (
              # The build has no use for the cluster's login.
              unset "${!KAFKA_@}"
              cd "$GITHUB_ACTION_PATH"
              # Optimising would cost each job minutes, to save it milliseconds.
              PATH=$PATH:$folder/bin cargo install --locked --debug --path . --root "$folder" --target-dir "$folder/target"
            )
            echo "::endgroup::"
          fi
        fi

        # GitHub gives an absent input as an empty one. It makes no flag, so the variable of the same meaning applies.
        arguments=("$command")
        add_flag() { [[ -z $2 ]] || arguments+=("$1=$2"); }
        add_flag --bootstrap-server "$INPUT_BOOTSTRAP_SERVERS"
        add_flag --topics "$INPUT_TOPICS"
        add_flag --topics-file "$INPUT_TOPICS_FILE"
        add_flag --mode "$INPUT_MODE"
        add_flag --timeout "$INPUT_TIMEOUT"
        add_flag --junit-file "$INPUT_JUNIT_FILE"

        status=0
        PREFLIGHT_OUTPUT=${PREFLIGHT_OUTPUT:-github} "$gate" "${arguments[@]}" || status=$?
        finish "$status"
