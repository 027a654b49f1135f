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
#pragma GCC unroll 12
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

/// The innermost loop of any matrix product, with nothing around it: its operands stay in the L1
/// cache, and its threads share nothing. Where a host gives half of each core to another guest, it
/// loses speed as products do, which a loop without loads does not show.
class IdealProduct {
 public:
  static constexpr double gflop = 1;

  void run() const {
    const auto tiles = static_cast<Index>(1e9 * gflop / (2 * rows * 2 * Lanes::size * depth));
    parallel_chunks(tiles, [this](Chunk chunk) {
      for (Index tile = chunk.begin; tile < chunk.end; ++tile) multiply_tile();
    });
  }

 private:
  static constexpr Index rows = 6;  ///< Of two vectors each.
  static constexpr Index depth = 192;

  [[gnu::noinline]] void multiply_tile() const {
    std::array<Lanes, 2 * rows> sums;
#pragma GCC unroll 12
    for (Lanes& sum : sums) sum = Lanes(0);
#pragma GCC unroll 4
    for (Index k = 0; k < depth; ++k) {
#pragma GCC unroll 12
      for (Index sum = 0; sum < 2 * rows; ++sum) {
        sums[sum] =
            xsimd::fma(Lanes(left_[rows * k + sum / 2]), right_[2 * k + sum % 2], sums[sum]);
      }
    }
    keep(sums);
  }

  std::vector<float> left_ = std::vector<float>(rows * depth, 0.5F);
  std::vector<Lanes> right_ = std::vector<Lanes>(2 * depth, Lanes(0.5F));
};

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
