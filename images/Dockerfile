# Conifer's desktop and shells. Build it with `conifer image build`.
# The base may be any Debian whose sources include security updates, which is where Chromium is current.
ARG BASE=docker.io/library/debian:bookworm-slim
FROM ${BASE}

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      chromium xvfb x11vnc \
      fonts-liberation fonts-dejavu-core fonts-noto-cjk fonts-noto-color-emoji \
      ca-certificates curl file git jq less nodejs procps python3 unzip xz-utils zip \
      libcap2-bin nftables socat \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb

# Docker gives a user other than root a capability only through a file that carries it. This copy is of use
# only in the short-lived container that sets a Computer's network rules: no other may hold the capability.
RUN install -D /usr/bin/setpriv /usr/libexec/conifer/setpriv \
 && setcap cap_net_admin=ep /usr/libexec/conifer/setpriv \
 && install -d -m 1777 /home/conifer

LABEL org.opencontainers.image.title=conifer conifer.net-admin=setpriv
