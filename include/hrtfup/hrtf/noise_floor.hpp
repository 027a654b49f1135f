#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include <hrtfup/hrtf/analysis.hpp>

/// The noise in a response, from the stretch of it that the sound leaves alone.
namespace hrtfup {

/// The first or last three eighths, whichever is quieter.
inline Signal quiet_stretch(const Signal& response) {
  const Index length = 3 * response.size() / 8;
  const Signal head = response.head(length);
  const Signal tail = response.tail(length);
  return head.square().sum() < tail.square().sum() ? head : tail;
}

/// Both ears' signal energy over their noise energy, across all taps, from −20 to 100 dB.
inline double snr_db(const Signal& left, const Signal& right) {
  const Signal power = left.square() + right.square();
  double noise = quiet_stretch(left).square().mean() + quiet_stretch(right).square().mean();
  // Noise is steady. What dies away, or has not begun before the onset, is the response's own.
  const Index part = power.size() / 16;
  for (Index i = 0; i < 16; ++i) {
    noise = std::min(noise, 3 * power.segment(i * (power.size() - part) / 15, part).mean());
  }
  const double total = power.mean();
  if (total == 0) return -20;
  return 10 * std::log10(std::clamp((total - noise) / (noise + 1e-10 * total), 0.01, 1e10));
}

/// Hum, rumble and a room's modes lie below this.
inline constexpr double bass_hz = 1000;

/// After two first-order high-pass filters at `bass_hz`.
inline Signal without_bass(Signal signal, double rate_hz) {
  const double pole = std::exp(-2 * std::numbers::pi * bass_hz / rate_hz);
  for (int pass = 0; pass < 2; ++pass) {
    double bass = signal[0];
    for (double& sample : signal) {
      bass += (1 - pole) * (sample - bass);
      sample -= bass;
    }
  }
  return signal;
}

/// Which frequencies of a direction its noise spoils.
enum class NoiseReach : std::uint8_t { none, bass, all };

/// How noisy a set is. Equalising a rig lifts the bands that its loudspeaker left empty, and with
/// them noise that can be as loud as the sound. That says nothing against the bands in between.
class NoiseSurvey {
 public:
  Eigen::VectorXd snrs_db;  ///< By direction, over all frequencies.
  double median_snr_db;

  explicit NoiseSurvey(const HrirSet& set)
      : snrs_db(snrs_through(set, [](const Signal& response) { return response; })),
        median_snr_db(median(snrs_db)),
        reaches_(set.size(), NoiseReach::all) {
    limit_where_quiet(snrs_db, NoiseReach::none);
    if (noisy_rows().empty()) return;
    const ButterworthLowPass low_pass(std::min(16'000.0, 0.42 * set.rate_hz), set.rate_hz);
    const auto band_pass = [&](const Signal& response) {
      return low_pass(without_bass(response, set.rate_hz));
    };
    limit_where_quiet(snrs_through(set, low_pass), NoiseReach::none);
    limit_where_quiet(snrs_through(set, band_pass), NoiseReach::bass);
  }

  [[nodiscard]] NoiseReach reach(Index row) const { return reaches_[row]; }
  [[nodiscard]] bool is_noisy(Index row) const { return reach(row) != NoiseReach::none; }

  [[nodiscard]] std::vector<Index> noisy_rows() const {
    std::vector<Index> rows = indices(snrs_db.size());
    std::erase_if(rows, [&](Index row) { return !is_noisy(row); });
    return rows;
  }

 private:
  template <class Filter>
  static Eigen::VectorXd snrs_through(const HrirSet& set, const Filter& filter) {
    Eigen::VectorXd each_db(set.size());
    parallel_for(set.size(), [&](Index row) {
      each_db[row] =
          snr_db(filter(set.response(row, left_ear)), filter(set.response(row, right_ear)));
    });
    return each_db;
  }

  /// In anechoic databases, reflections from the rig leave a median of 25 dB or more, and 12 dB
  /// at the worst directions. Those must pass as quiet.
  void limit_where_quiet(const Eigen::VectorXd& each_db, NoiseReach most) {
    const double quiet_db = median(each_db) < 23 ? 35 : 10;
    for (Index row = 0; row < each_db.size(); ++row) {
      if (each_db[row] >= quiet_db) reaches_[row] = std::min(reaches_[row], most);
    }
  }

  std::vector<NoiseReach> reaches_;
};

/// The mean of `power` over the bins within a factor of `ratio` and `margin` bins of each.
inline Eigen::ArrayXd smooth_over_bins(const Eigen::ArrayXd& power, double ratio, double margin) {
  Eigen::ArrayXd smooth(power.size());
  for (Index bin = 0; bin < power.size(); ++bin) {
    const auto number = static_cast<double>(bin + 1);
    const Index first = std::max<Index>(0, std::lround(number / ratio - margin) - 1);
    const Index end = std::min<Index>(power.size(), std::lround(number * ratio + margin));
    smooth[bin] = power.segment(first, end - first).mean();
  }
  return smooth;
}

/// The transform of `gain(tap) · samples[tap]` at one bin of the models' axis.
template <class Gain>
std::complex<double> model_bin(const Signal& samples, double rate_hz, Index bin, const Gain& gain) {
  const double cycles = std::min(model_axis::frequency_hz(bin) / rate_hz, 0.5);
  const auto turn = std::polar(1.0, -2 * std::numbers::pi * cycles);
  std::complex<double> phase = 1;
  std::complex<double> sum = 0;
  for (Index tap = 0; tap < samples.size(); ++tap, phase *= turn) {
    sum += gain(tap) * samples[tap] * phase;
  }
  return sum;
}

/// The noise's power per sample at each bin of the models' axis: its variance, if it is white.
inline Eigen::ArrayXd noise_spectrum(const Signal& response, double rate_hz) {
  Signal quiet = quiet_stretch(response);
  const auto length = static_cast<double>(quiet.size());
  for (Index tap = 0; tap < quiet.size(); ++tap) {  // a Hann window with a mean square of 1
    const double sine = std::sin(std::numbers::pi * (static_cast<double>(tap) + 0.5) / length);
    quiet[tap] *= sine * sine * std::sqrt(8.0 / 3);
  }
  Eigen::ArrayXd power(model_axis::bins);
  for (Index bin = 0; bin < power.size(); ++bin) {
    power[bin] = std::norm(model_bin(quiet, rate_hz, bin, [](Index) { return 1.0; })) / length;
  }
  // Past the trusted bins, an equaliser may have raised the noise a thousandfold.
  const Index trusted = model_axis::trusted_bins(rate_hz);
  power.head(trusted) = smooth_over_bins(power.head(trusted), 1.8, 2);
  power.tail(power.size() - trusted) = power.tail(power.size() - trusted).mean();
  return power + 1e-12 * response.square().mean();
}

}  // namespace hrtfup
