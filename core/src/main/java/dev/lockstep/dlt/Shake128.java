package dev.lockstep.dlt;

import java.util.Arrays;

/** SHAKE-128 of FIPS 202, which dlt uses to shorten names. Java 17 does not offer it. */
final class Shake128 {
  /** How many bytes of input each permutation takes in. */
  private static final int RATE = 168;

  private static final int ROUNDS = 24;

  private Shake128() {}

  /** The first bytes of the digest, at most {@link #RATE} of them. */
  static byte[] digest(byte[] input, int length) {
    byte[] padded = Arrays.copyOf(input, (input.length / RATE + 1) * RATE);
    padded[input.length] = 0x1f;
    padded[padded.length - 1] |= (byte) 0x80;
    long[] state = new long[25];
    for (int i = 0; i < padded.length; i++) {
      state[i % RATE / 8] ^= (padded[i] & 0xffL) << (i % 8 * 8);
      if ((i + 1) % RATE == 0) {
        permute(state);
      }
    }
    byte[] digest = new byte[length];
    for (int i = 0; i < length; i++) {
      digest[i] = (byte) (state[i / 8] >>> (i % 8 * 8));
    }
    return digest;
  }

  /** Keccak-f[1600]. The lane (x, y) of the standard is {@code state[x + 5 * y]}. */
  private static void permute(long[] state) {
    int register = 1;
    for (int round = 0; round < ROUNDS; round++) {
      theta(state);
      rhoAndPi(state);
      chi(state);
      for (int bit = 0; bit < 7; bit++) {
        state[0] ^= (register & 1L) << ((1 << bit) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x171);
      }
    }
  }

  private static void theta(long[] state) {
    long[] parity = new long[5];
    for (int i = 0; i < state.length; i++) {
      parity[i % 5] ^= state[i];
    }
    for (int i = 0; i < state.length; i++) {
      state[i] ^= parity[(i + 4) % 5] ^ Long.rotateLeft(parity[(i + 1) % 5], 1);
    }
  }

  private static void rhoAndPi(long[] state) {
    long[] before = state.clone();
    int x = 1;
    int y = 0;
    for (int step = 1; step < state.length; step++) {
      int next = (2 * x + 3 * y) % 5;
      state[y + 5 * next] = Long.rotateLeft(before[x + 5 * y], step * (step + 1) / 2);
      x = y;
      y = next;
    }
  }

  private static void chi(long[] state) {
    long[] before = state.clone();
    for (int i = 0; i < state.length; i++) {
      int row = i - i % 5;
      state[i] ^= ~before[row + (i + 1) % 5] & before[row + (i + 2) % 5];
    }
  }
}
