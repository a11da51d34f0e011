package dev.writ.spi;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.List;

/**
 * What an encrypted store keeps about its keys. A journal stores both texts exactly.
 *
 * @param mark how the body of every entry that is written from now on must begin
 * @param keys the data keys, which are themselves encrypted
 */
public record Keyring(String mark, String keys) {
  /**
   * Refuses entries that are in the clear, or under an earlier key. A journal calls this in each
   * write, so that no keyring can be set between the check and the commit.
   *
   * @throws WritException {@code store_key}
   */
  public void admit(List<Entry> entries) {
    if (!entries.stream().allMatch(entry -> entry.body().startsWith(mark))) {
      throw new WritException(
          ErrorCode.STORE_KEY,
          "The store is encrypted, and this write does not use its current key. Nothing was written. Open the store again with that key.");
    }
  }
}
