#include <hrtfup/io/resample.hpp>

#include "support/checks.hpp"
#include "support/listeners.hpp"

namespace hrtfup::test {
namespace {

/// The largest change of a magnitude up to 85% of half the lower rate, or 18 kHz.
double largest_change_db(const HrirSet& before, const HrirSet& after) {
  const double top_hz = std::min(18'000.0, 0.425 * std::min(before.rate_hz, after.rate_hz));
  const auto bins = static_cast<Index>(top_hz / model_axis::step_hz);
  const auto expected = model_magnitudes_db(before);
  const auto actual = model_magnitudes_db(after);
  double largest = 0;
  for (const int ear : both_ears) {
    largest = std::max(largest, largest_gap(MatrixF(expected[ear].leftCols(bins)),
                                            MatrixF(actual[ear].leftCols(bins))));
  }
  return largest;
}

/// From the phase at 517 Hz. Unlike an estimator's filters, this is the same at every rate.
Eigen::ArrayXd phase_itds_us(const HrirSet& set) {
  const double radians_per_s = 2 * std::numbers::pi * model_axis::frequency_hz(2);
  Eigen::ArrayXd itds_us(set.size());
  for (Index row = 0; row < set.size(); ++row) {
    std::array<std::complex<double>, 2> sums{};
    for (Index tap = 0; tap < set.taps(); ++tap) {
      const auto turn = std::polar(1.0, -radians_per_s * static_cast<double>(tap) / set.rate_hz);
      for (const int ear : both_ears) sums[ear] += set.ears[ear](row, tap) * turn;
    }
    itds_us[row] = 1e6 * std::arg(sums[left_ear] / sums[right_ear]) / radians_per_s;
  }
  return itds_us;
}

TEST_CASE("resampling keeps the gain and the ITD") {
  const HrirSet set = made_up_listener(1, layout("lap19"));
  for (const double rate_hz : {16'000, 32'000, 48'000, 96'000, 192'000}) {
    CAPTURE(rate_hz);
    const HrirSet result = resample(set, rate_hz);
    CHECK(result.rate_hz == rate_hz);
    const double added_s = static_cast<double>(result.taps()) / rate_hz - 256 / set.rate_hz;
    CHECK(std::abs(added_s * std::min(rate_hz, set.rate_hz) - 24) < 1.5);
    CHECK(largest_change_db(set, result) < 0.3);
    CHECK(largest_gap(phase_itds_us(set), phase_itds_us(result)) < 1);
  }
}

TEST_CASE("resampling keeps the gain of a response that starts at its first tap") {
  HrirSet set{48'000, {{0, 0}}, {MatrixD::Zero(1, 128), MatrixD::Zero(1, 128)}, 1, {}};
  set.ears[left_ear](0, 0) = 1;
  set.ears[right_ear](0, 1) = 1;
  CHECK(largest_change_db(set, resample(set, 44'100)) < 0.3);
  CHECK(largest_change_db(set, resample(set, 96'000)) < 0.3);
}

TEST_CASE("a large set is resampled as each of its directions would be alone") {
  const HrirSet set = made_up_listener(1, even_grid(200));
  for (const double rate_hz : {32'000, 48'000}) {
    const MatrixD alone = resample(set.select({7}), rate_hz).ears[right_ear];
    const MatrixD among = resample(set, rate_hz).select({7}).ears[right_ear];
    CHECK(largest_gap(alone, among) < 1e-6 * alone.cwiseAbs().maxCoeff());
  }
}

TEST_CASE("resampling to the same rate changes nothing, and past the limits is refused") {
  HrirSet set = made_up_listener(1, layout("lap3"));
  CHECK(largest_gap(resample(set, set.rate_hz).ears[left_ear], set.ears[left_ear]) == 0);
  check_refuses("outside 8000", [&] { resample(set, 48); });
  set.pad_to(4096);
  check_refuses("past the limit", [&] { resample(set, 192'000); });
}

}  // namespace
}  // namespace hrtfup::test
