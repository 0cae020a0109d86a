import { existsSync } from 'node:fs';

/** The kernel's settings for a Computer's network, which must stand before its link is made. */
export function linkSettings(): Record<string, string> {
  return {
    'net.ipv4.ip_unprivileged_port_start': '0',
    // An IPv6 address would come a second or two late, and Chromium then aborts what it is loading.
    ...(existsSync('/proc/sys/net/ipv6') && { 'net.ipv6.conf.default.disable_ipv6': '1' }),
  };
}
