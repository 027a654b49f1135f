#include <functional>
#include <map>

#include <hrtfup/baselines.hpp>
#include <hrtfup/eval/metrics.hpp>
#include <hrtfup/hrtf/noisy.hpp>
#include <hrtfup/io/database_reader.hpp>

#include "support/checks.hpp"
#include "support/default_model.hpp"

/// The bundled model on listeners that it has not seen. The limits are the product's promises.
namespace hrtfup::test {
namespace {

const std::vector<HrirSet>& unseen(const std::string& folder) {
  static std::map<std::string, std::vector<HrirSet>> all;
  if (!all.contains(folder)) {
    for (const Path& file : sofa_files_in(data_folder() / folder))
      all[folder].push_back(read_sofa(file));
  }
  return all.at(folder);
}

struct Outcome {
  double lsd_db = 0;
  double ild_db = 0;
  double itd_us = 0;
  double held = 0;  ///< The share of unmeasured values within their 90% interval.
};

double share_held(const HrirSet& truth, const Upsampled& result, Band band) {
  const Hrtf expected = analyse(truth);
  const Hrtf actual = analyse(result.responses);
  const Eigen::ArrayXd hz = bin_frequencies_hz(truth.taps(), truth.rate_hz);
  double held = 0;
  double count = 0;
  for (Index row = 0; row < truth.size(); ++row) {
    const double interval_db = result.uncertainty[row].interval_90_db;
    for (Index cell = 0; cell < 2 * hz.size() && interval_db > 0.01; ++cell) {
      const Index bin = cell / 2;
      if (hz[bin] < band.low_hz || hz[bin] > band.high_hz) continue;
      const float error_db =
          actual.magnitude_db[cell % 2](row, bin) - expected.magnitude_db[cell % 2](row, bin);
      held += std::abs(error_db) <= interval_db ? 1 : 0;
      ++count;
    }
  }
  return held / count;
}

Outcome outcome(const std::string& label, const std::vector<HrirSet>& listeners,
                const std::function<HrirSet(const HrirSet&)>& measure_part, Band band = {}) {
  Outcome mean;
  const double share = 1 / static_cast<double>(listeners.size());
  for (const HrirSet& truth : listeners) {
    const Upsampled result =
        bundled_upsampler().upsample_with_uncertainty(measure_part(truth), truth.directions);
    const Scores scores = evaluate(truth, result.responses, band);
    mean.lsd_db += share * scores.lsd_db;
    mean.ild_db += share * scores.ild_db;
    mean.itd_us += share * scores.itd_us;
    mean.held += share * share_held(truth, result, band);
  }
  MESSAGE(label, ": LSD ", mean.lsd_db, ", ILD ", mean.ild_db, ", ITD ", mean.itd_us, ", held ",
          mean.held);
  return mean;
}

auto only(Directions directions) {
  return [directions = std::move(directions)](const HrirSet& truth) {
    return sparsify(truth, directions);
  };
}

Outcome on_test_listeners(const std::string& label,
                          const std::function<HrirSet(const HrirSet&)>& measure_part) {
  return outcome(label, unseen("sonicom/test"), measure_part);
}

Outcome in_noise(const std::string& name, const Noise& noise, int draws = 1) {
  std::vector<HrirSet> listeners;
  for (int draw = 0; draw < draws; ++draw)
    std::ranges::copy(unseen("sonicom/test"), std::back_inserter(listeners));
  Random random(1);
  return outcome(name + " in " + noise.description(), listeners, [&](const HrirSet& truth) {
    return with_noise(sparsify(truth, layout(name)), noise, random);
  });
}

constexpr double population_mean_db = 4.47;

TEST_CASE("measured: the default model at the LAP layouts" * needs_data()) {
  const std::map<std::string, Outcome> limits{{"lap3", {3.78, 0.71, 16}},
                                              {"lap5", {3.88, 0.74, 14.5}},
                                              {"lap19", {2.80, 0.52, 9.8}},
                                              {"lap100", {1.78, 0.25, 3.85}}};
  for (const auto& [name, limit] : limits) {
    const Outcome found = on_test_listeners(name, only(layout(name)));
    CHECK(found.lsd_db <= limit.lsd_db);
    CHECK(found.ild_db <= limit.ild_db);
    CHECK(found.itd_us <= limit.itd_us);
    CHECK(std::abs(found.held - 0.9) <= 0.05);
  }
}

TEST_CASE("measured: the default model on an unseen rig" * needs_data()) {
  for (const auto& [name, limit_db] : {std::pair{"lap3", 4.25}, {"lap5", 4.30}, {"lap19", 2.90}}) {
    const Outcome found =
        outcome(text("listen ", name), unseen("listen"), only(layout(name)), {300, 16000});
    CHECK(found.lsd_db <= limit_db);
    CHECK(found.held >= 0.8);
  }
}

/// Divided by each ear's mean spectrum at every frequency, as some laboratories publish their sets.
/// That lifts the noise wherever the loudspeaker was silent.
HrirSet equalised_without_limit(HrirSet set) {
  Fft fft(set.taps());
  for (const int ear : both_ears) {
    Eigen::ArrayXd power = Eigen::ArrayXd::Zero(fft.bins());
    for (Index row = 0; row < set.size(); ++row)
      power += fft.forward(set.response(row, ear)).abs2() / static_cast<double>(set.size());
    const Spectrum filter = minimum_phase(fft, Eigen::ArrayXd(power.log() / (-2 * nepers_per_db)));
    for (Index row = 0; row < set.size(); ++row)
      set.set_response(row, ear, fft.inverse(fft.forward(set.response(row, ear)) * filter));
  }
  return set;
}

TEST_CASE("measured: the default model on sets whose equaliser has lifted their noise" *
          needs_data()) {
  const Band band{20, 16'000};  // these files hold no sound from 18 kHz up
  std::vector<HrirSet> listeners;
  Outcome plain;
  for (const Path& file : pick(sofa_files_in(data_folder() / "ari"), indices(4))) {
    const HrirSet set = read_sofa(file);
    const HrirSet& truth = listeners.emplace_back(
        equalised_without_limit(set.select(spread_subset(set.directions, 400))));
    REQUIRE(NoiseSurvey(truth).median_snr_db < 20);
    const HrirSet sparse = sparsify(truth, layout("lap100"));
    const Scores scores =
        evaluate(truth, upsample_by("barycentric", sparse, truth.directions), band);
    plain.lsd_db += scores.lsd_db / 4;
    plain.ild_db += scores.ild_db / 4;
    plain.itd_us += scores.itd_us / 4;
  }
  MESSAGE("barycentric: LSD ", plain.lsd_db, ", ITD ", plain.itd_us);
  const Outcome found = outcome("equalised ari lap100", listeners, only(layout("lap100")), band);
  CHECK(found.lsd_db < plain.lsd_db);
  CHECK(found.ild_db < plain.ild_db);
  CHECK(found.itd_us < plain.itd_us);
}

TEST_CASE("measured: the default model through a coloured chain" * needs_data()) {
  std::vector<HrirSet> coloured;
  Random random(1);
  for (const HrirSet& truth : unseen("sonicom/test")) {
    Hrtf hrtf = analyse(truth);
    const double phase = random.uniform(0, 2 * std::numbers::pi);
    const double rate = random.uniform(0.03, 0.1);
    for (Index bin = 0; bin < hrtf.bins(); ++bin) {
      const auto gain_db =
          static_cast<float>(10 * std::sin(phase + rate * static_cast<double>(bin)));
      for (MatrixF& ear : hrtf.magnitude_db) ear.col(bin).array() += gain_db;
    }
    coloured.push_back(synthesise(hrtf, truth.taps(), truth.rate_hz));
  }
  CHECK(outcome("coloured lap3", coloured, only(layout("lap3"))).lsd_db <=
        on_test_listeners("lap3", only(layout("lap3"))).lsd_db + 0.25);
}

TEST_CASE("measured: the default model at any layout" * needs_data()) {
  Random random(1);
  const auto twelve = [&](const HrirSet& truth) {
    return truth.select(pick(random.permutation(truth.size()), indices(12)));
  };
  CHECK(on_test_listeners("12 at random", twelve).lsd_db <= 3.3);
  CHECK(on_test_listeners("5 planned", only(bundled_upsampler().plan({5}))).lsd_db <= 3.45);
  CHECK(on_test_listeners("10 planned", only(bundled_upsampler().plan({10}))).lsd_db <= 3.0);
  CHECK(on_test_listeners("horizontal", only(rings(angle_range(0, 315, 45), {0}))).lsd_db <
        population_mean_db);
  CHECK(on_test_listeners("left side", only(rings({45, 90, 135}, {-30, 30}))).lsd_db <
        population_mean_db);
}

TEST_CASE("measured: the default model in white noise at 5 dB" * needs_data()) {
  for (const auto& [name, limit_db] : {std::pair{"lap3", 4.05},
                                       {"ring4", 3.95},
                                       {"ring8", 3.75},
                                       {"ring18", 3.45},
                                       {"ring27", 3.35}}) {
    const Outcome found = in_noise(name, {}, 4);
    CHECK(found.lsd_db <= limit_db);
    CHECK(found.itd_us <= 20);
  }
}

TEST_CASE("measured: the default model degrades smoothly in any noise" * needs_data()) {
  for (const NoiseKind kind : {NoiseKind::white, NoiseKind::pink, NoiseKind::hum}) {
    double before_db = 0;
    for (const double snr_db : {40, 25, 15, 5, -5}) {
      const Outcome found = in_noise("lap3", {kind, snr_db});
      CHECK(found.lsd_db <= population_mean_db + 0.1);
      CHECK(found.lsd_db >= before_db - 0.03);
      CHECK(std::abs(found.held - 0.9) <= 0.05);
      before_db = found.lsd_db;
    }
  }
}

}  // namespace
}  // namespace hrtfup::test
