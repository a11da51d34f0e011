package dev.writ.http;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which addresses belong to the public internet. */
final class Addresses {
  private static final List<IPAddress> RESERVED =
      blocks(
          "0.0.0.0/8", // Unspecified.
          "10.0.0.0/8",
          "100.64.0.0/10", // Carrier-grade NAT.
          "127.0.0.0/8",
          "168.63.129.16/32", // Azure's host agent, the one metadata service in public space.
          "169.254.0.0/16", // Link-local, with most metadata services.
          "172.16.0.0/12",
          "192.0.0.0/24", // Protocol assignments.
          "192.0.2.0/24", // Documentation.
          "192.88.99.0/24", // 6to4 relays.
          "192.168.0.0/16",
          "198.18.0.0/15", // Benchmarking.
          "198.51.100.0/24", // Documentation.
          "203.0.113.0/24", // Documentation.
          "224.0.0.0/3", // Multicast, reserved and broadcast.
          "2001::/23", // Protocol assignments, with Teredo.
          "2001:db8::/32", // Documentation.
          "2002::/16", // 6to4.
          "3fff::/20"); // Documentation.
  private static final List<IPAddress> GLOBAL = blocks("0.0.0.0/0", "2000::/3");

  /** An IPv6-only network reaches every IPv4 server through NAT64, so the inner address counts. */
  private static final List<IPAddress> WRAPPING_IPV4 = blocks("::ffff:0:0/96", "64:ff9b::/96");

  private Addresses() {}

  static boolean isPublic(InetAddress address) {
    IPAddress ip = convert(address);
    if (within(WRAPPING_IPV4, ip)) {
      ip = ip.toIPv6().getEmbeddedIPv4Address();
    }
    return within(GLOBAL, ip) && !within(RESERVED, ip);
  }

  /** Reads one address in any spelling that a C library takes, such as 0x7f.1, with no look-up. */
  static Optional<InetAddress> parse(String text) {
    return Optional.ofNullable(new IPAddressString(text).getAddress())
        .filter(ip -> !ip.isMultiple())
        .map(ip -> ip.isIPv6() && ip.toIPv6().isIPv4Mapped() ? ip.toIPv4() : ip)
        .map(IPAddress::toInetAddress);
  }

  /** Whether the text is a block, such as 10.0.0.0/8, that holds the address. */
  static boolean inBlock(String block, InetAddress address) {
    IPAddress parsed = new IPAddressString(block).getAddress();
    return parsed != null && parsed.toPrefixBlock().contains(convert(address));
  }

  /** The one spelling that RFC 5952 recommends. */
  static String text(InetAddress address) {
    return convert(address).toCanonicalString();
  }

  private static IPAddress convert(InetAddress address) {
    byte[] bytes = address.getAddress();
    return bytes.length == 4
        ? new inet.ipaddr.ipv4.IPv4Address(bytes)
        : new inet.ipaddr.ipv6.IPv6Address(bytes);
  }

  private static boolean within(List<IPAddress> blocks, IPAddress address) {
    return blocks.stream().anyMatch(block -> block.contains(address));
  }

  private static List<IPAddress> blocks(String... blocks) {
    return Stream.of(blocks).map(block -> new IPAddressString(block).getAddress()).toList();
  }
}
