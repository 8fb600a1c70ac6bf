#!/bin/sh
# A user's own Docker, run under rootlesskit. dockerd would wait only 15 s for a containerd that it starts itself.
rm -f /run/docker /run/containerd
state=$XDG_RUNTIME_DIR/containerd
printf '%s\n' 'version = 2' 'disabled_plugins = ["io.containerd.grpc.v1.cri"]' "grpc.address = \"$state.sock\"" >"$state.toml"
NOTIFY_SOCKET='' containerd --config "$state.toml" --root "$HOME/containerd" --state "$state" &
until [ -S "$state.sock" ]; do sleep 1; done
exec dockerd --containerd "$state.sock" --bridge none --iptables=false
