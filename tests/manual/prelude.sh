# What stands for the reader's other terminals, and for an install that is already done.
set -euo pipefail
declare -A servers=()
trap 'for port in "${!servers[@]}"; do stop "$port"; done' EXIT

stop() {
    [ -n "${servers[$1]:-}" ] || return 0
    kill "${servers[$1]}"
    wait "${servers[$1]}" || true
    unset "servers[$1]"
}

# Returns once the server listens, having stopped any other on its port.
start() {
    local port=$1 log
    shift
    [[ "$*" =~ --port\ ([0-9]+) ]] && port=${BASH_REMATCH[1]}
    log=$HOME/server-$((++started)).log
    stop "$port"
    : >"$log"
    "$HOME/bin/memwarden" "$@" --port "$port" >>"$log" 2>&1 &
    until [[ $(<"$log") == *listening*"127.0.0.1:$port"* ]]; do
        kill -0 $! 2>/dev/null || { cat "$log" >&2; return 1; }
        sleep 0.05
    done
    servers[$port]=$!
}
started=0

memwarden() {
    case $1 in
    serve) start "$MGP_GATEWAY_PORT" "$@" ;;
    sidecar) MGP_URL=http://127.0.0.1:$MGP_GATEWAY_PORT start "$SIDECAR_PORT" "$@" ;;
    *) command memwarden "$@" ;;
    esac
}

curl() {
    [[ "$*" =~ (localhost|127\.0\.0\.1):([0-9]+)/ && " $OWN_PORTS " == *" ${BASH_REMATCH[2]} "* ]] ||
        { echo "curl $*: not one of this test's addresses" >&2; return 1; }
    command curl --silent --show-error --fail-with-body --retry 3 --retry-connrefused "$@"
}

make() { [ "$1" != run ] || memwarden serve; }
pip() { :; }
source() { :; }
