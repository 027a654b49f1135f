#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include <xsimd/xsimd.hpp>

#include "serve.hpp"

/// The limits of this machine, for this build's vector instructions and thread count.
namespace hrtfup::bench {

using Lanes = xsimd::batch<float>;

/// The least time in which all threads share `items`, of enough runs to outlast a busy spell.
inline double least_seconds(Index items, const std::function<void(Chunk)>& body) {
  return std::ranges::min(time_runs([&] { parallel_chunks(items, body); }, 100));
}

/// Keeps the compiler from dropping the work behind `sums`.
template <std::size_t Count>
void keep(const std::array<Lanes, Count>& sums) {
  Lanes total(0);
  for (const Lanes& each : sums) total += each;
  [[maybe_unused]] const volatile float kept = total.get(0);
}

/// Fused multiply-adds in registers, in enough chains to hide their latency.
inline double peak_gflop_per_s() {
  constexpr int chains = 12;
  const Index rounds = Index{5'000'000} * thread_count();
  const double seconds = least_seconds(rounds, [](Chunk chunk) {
    const volatile float unknown = 0.5F;
    const Lanes factor(unknown);
    std::array<Lanes, chains> sums;
    for (Lanes& sum : sums) sum = Lanes(unknown);
    for (Index round = chunk.begin; round < chunk.end; ++round) {
#pragma GCC unroll 12
      for (Lanes& sum : sums) sum = xsimd::fma(sum, factor, factor);
    }
    keep(sums);
  });
  return 2e-9 * Lanes::size * chains * static_cast<double>(rounds) / seconds;
}

/// Sums 1 GB, far more than any cache holds, in four streams on each thread.
inline double read_gb_per_s() {
  constexpr Index streams = 4;
  constexpr Index lanes = Lanes::size;
  const std::vector<float, xsimd::aligned_allocator<float>> values(Index{1} << 28, 1);
  const Index length = std::ssize(values) / streams;
  const double seconds = least_seconds(length / lanes, [&](Chunk chunk) {
    std::array<Lanes, streams> sums;
    sums.fill(Lanes(0));
    for (Index at = chunk.begin; at < chunk.end; ++at) {
#pragma GCC unroll 4
      for (Index stream = 0; stream < streams; ++stream) {
        sums[stream] += Lanes::load_aligned(&values[stream * length + at * lanes]);
      }
    }
    keep(sums);
  });
  return 1e-9 * sizeof(float) * static_cast<double>(values.size()) / seconds;
}

}  // namespace hrtfup::bench
