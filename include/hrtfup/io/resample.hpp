#pragma once

#include <algorithm>
#include <cmath>
#include <mutex>

#include <soxr.h>

#include <hrtfup/core/algebra.hpp>
#include <hrtfup/hrtf/checks.hpp>
#include <hrtfup/signal/window.hpp>

namespace hrtfup {

/// The samples that `samples` become at another rate.
inline Index resampled_length(Index samples, double from_hz, double to_hz) {
  return static_cast<Index>(std::ceil(static_cast<double>(samples) * to_hz / from_hz));
}

/// The same sound at another rate, with its amplitude and timing. It is flat up to 91% of half the
/// lower rate.
inline Signal resample(const Signal& signal, double from_hz, double to_hz) {
  if (from_hz == to_hz) return signal;
  const soxr_io_spec_t doubles = soxr_io_spec(SOXR_FLOAT64_I, SOXR_FLOAT64_I);
  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, SOXR_ROLLOFF_NONE);
  Signal result = Signal::Zero(resampled_length(signal.size(), from_hz, to_hz));
  static std::mutex mutex;  // some builds of libsoxr share their tables without a lock
  const std::scoped_lock lock(mutex);
  const soxr_error_t error =
      soxr_oneshot(from_hz, to_hz, 1, signal.data(), signal.size(), nullptr, result.data(),
                   result.size(), nullptr, &doubles, &quality, nullptr);
  if (error != nullptr) fail("resampling from ", from_hz, " to ", to_hz, " Hz failed: ", error);
  return result;
}

/// The same filters at another rate: each keeps its gain in dB and its ITD. Both ends grow by 12
/// samples of the lower rate, in which the resampler's ringing fades; cut short, it would change
/// the spectrum down to the bass.
inline HrirSet resample(const HrirSet& set, double rate_hz) {
  check_form(set);
  check_rate(rate_hz);
  if (rate_hz == set.rate_hz) return set;
  const double margin_s = 12 / std::min(rate_hz, set.rate_hz);
  const Index margin = samples_in(margin_s, set.rate_hz);
  const Index fade = samples_in(margin_s, rate_hz);
  const Index taps = resampled_length(set.taps() + 2 * margin, set.rate_hz, rate_hz);
  check_size(set.size(), taps);

  const double gain = set.rate_hz / rate_hz;  // more taps would add up to more
  const auto each_row = [&](const MatrixD& responses) {
    MatrixD rows(responses.rows(), taps);
    for (Index row = 0; row < rows.rows(); ++row) {
      const Signal padded =
          excerpt(Signal::Map(&responses(row, 0), set.taps()), -margin, set.taps() + 2 * margin);
      Signal::Map(&rows(row, 0), taps) =
          gain * faded(resample(padded, set.rate_hz, rate_hz), fade, fade);
    }
    return rows;
  };
  // Each call of the resampler designs its filter anew. It is linear, so where there are more
  // responses than taps, it is quicker to find what it does to each tap.
  const bool by_taps = 2 * set.size() > set.taps();
  const MatrixD of_taps = by_taps ? each_row(MatrixD::Identity(set.taps(), set.taps())) : MatrixD();
  HrirSet result{rate_hz, set.directions, {}, set.radius_m, set.about};
  for (const int ear : both_ears)
    result.ears[ear] = by_taps ? product(set.ears[ear], of_taps) : each_row(set.ears[ear]);
  result.about.note(text("hrtfup: resampled from ", set.rate_hz, " to ", rate_hz, " Hz"));
  return result;
}

}  // namespace hrtfup
