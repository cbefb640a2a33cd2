// The passes of a tile's bitonic network.
#pragma once

#include <fancy/kernel/tile_network.hpp>

namespace fancy::detail {

/// Puts in order the first `2^wanted_bits` of each line.
FANCY_OUT_OF_LINE inline tile_network plan_network(int position_bits, int wanted_bits) {
  const int kept_bits = min_of(max_of(wanted_bits, network_bits), position_bits);
  tile_network network{position_bits, kept_bits, 0, {}};
  unsigned threads = block_threads;
  const auto add = [&](int digit) -> network_pass& {
    const unsigned least_threads = 1U << network_bits * digit;  // that cover a whole digit
    return network.passes[network.count++] = {
               static_cast<unsigned>(digit), max_of(threads, least_threads), 0, 0, 0, 0, 0};
  };
  const auto add_merge = [&](int bits) {
    for (int digit = (bits - 1) / network_bits; digit >= 0; --digit)
      add(digit).merged_bits = min_of(bits - network_bits * digit, network_bits);
  };
  const auto descending_runs = [&](int bits) { return bits < position_bits ? 1U << bits : 0; };

  network_pass& first = add(0);
  first.sorted_bits = min_of(kept_bits < position_bits ? wanted_bits : kept_bits, network_bits);
  first.flip_before = descending_runs(network_bits);
  for (int bits = network_bits + 1; bits <= kept_bits; ++bits) {
    network.passes[network.count - 1].flip_after = descending_runs(bits - 1) ^ descending_runs(bits);
    add_merge(bits);
  }
  for (int bits = position_bits - 1; bits >= kept_bits; --bits) {
    threads /= 2;
    network_pass& halving = add(0);
    halving.halved_run = 1U << kept_bits;
    halving.flip_before = bits > kept_bits ? 1U << kept_bits : 0;
    if (wanted_bits > network_bits) {
      add_merge(wanted_bits);
    } else if (bits == kept_bits && wanted_bits < network_bits) {
      halving.sorted_bits = network_bits;  // several short runs are left
    } else {
      halving.merged_bits = wanted_bits;
    }
  }
  return network;
}

}  // namespace fancy::detail
