#include <hrtfup/eval/metrics.hpp>
#include <hrtfup/hrtf/noisy.hpp>
#include <hrtfup/io/sofa_reader.hpp>

#include "support/checks.hpp"
#include "support/default_model.hpp"
#include "support/listeners.hpp"

namespace hrtfup::test {
namespace {

const HrirSet& mannequin() {
  static const HrirSet set = read_sofa("/usr/share/libmysofa/default.sofa");
  return set;
}

HrirSet random_part(Index count, Random& random) {
  auto rows = random.permutation(mannequin().size());
  rows.resize(count);
  return mannequin().select(rows);
}

Hrtf upsampled(const HrirSet& sparse, const Directions& targets = layout("ring27")) {
  return analyse(bundled_upsampler().upsample(sparse, targets));
}

/// In dB and µs alike.
double largest_difference(const Hrtf& a, const Hrtf& b) {
  return largest_gap(a.table(), b.table());
}

TEST_CASE("order and level do not matter, and a mirrored input gives the mirrored output") {
  Random random(1);
  for (const Index count : {1, 12, 300}) {
    HrirSet sparse = random_part(count, random);
    if (count == 12) sparse = with_noise(sparse, {}, random);
    Hrtf expected = upsampled(sparse);
    CHECK(largest_difference(upsampled(sparse.select(random.permutation(count))), expected) < 0.05);

    HrirSet other = sparse;
    other.directions = mirrored(sparse.directions);
    other.ears = {30 * sparse.ears[right_ear], 30 * sparse.ears[left_ear]};
    expected.add_level(20 * std::log10(30.0F));
    CHECK(largest_difference(upsampled(other, mirrored(layout("ring27"))).mirrored(), expected) <
          0.05);
  }
}

TEST_CASE("clean measurements keep their magnitude and ITD, and are certain") {
  const HrirSet sparse = sparsify(mannequin(), layout("lap19"));
  const Upsampled result = bundled_upsampler().upsample_with_uncertainty(sparse, sparse.directions);
  CHECK(evaluate(sparse, result.responses).lsd_db < 1e-3);
  CHECK(largest_gap(analyse(result.responses).itd_us, analyse(sparse).itd_us) < 1);
  for (const Uncertainty& each : result.uncertainty) CHECK(each.expected_error_db < 0.01);
}

TEST_CASE("ITD and level vary smoothly across the poles and past measurements") {
  const HrirSet sparse = sparsify(mannequin(), layout("lap19"));
  for (const double azimuth : {0, 60, 95}) {
    Directions circle;
    for (int degree = 0; degree <= 360; ++degree) {
      const double angle = radians(degree);
      circle.push_back(Direction::of(std::cos(angle) * Direction{azimuth, 0}.vector() +
                                     std::sin(angle) * Eigen::Vector3d::UnitZ()));
    }
    const Hrtf along = upsampled(sparse, circle);
    const Eigen::VectorXf level_db = along.magnitude_db[left_ear].rowwise().mean();
    CHECK(largest_gap(along.itd_us.head(360), along.itd_us.tail(360)) <
          25);  // a head gives up to 12
    CHECK(largest_gap(level_db.head(360), level_db.tail(360)) < 1.5);
  }
}

TEST_CASE("any rate and length come back as they went in") {
  for (const auto& [rate_hz, taps] : {std::pair{8000.0, 64}, {22050.0, 201}, {192000.0, 1024}}) {
    const HrirSet truth = made_up_listener(1, even_grid(60), rate_hz, taps);
    const HrirSet dense = bundled_upsampler().upsample(
        made_up_listener(1, even_grid(120), rate_hz, taps), truth.directions);
    CHECK(dense.rate_hz == rate_hz);
    CHECK(dense.taps() == taps);
    CHECK(evaluate(truth, dense).lsd_db < 3);
  }
}

TEST_CASE("noise is found and filtered out, and widens the uncertainty") {
  Random random(2);
  const HrirSet sparse = sparsify(mannequin(), layout("lap19"));
  const HrirSet noisy = with_noise(sparse, {.snr_db = 5}, random);
  Notices notices;
  const HrirSet mended = bundled_upsampler().upsample(noisy, sparse.directions, notices.notify());
  CHECK(notices.mention("an SNR of about 5 dB"));
  CHECK(evaluate(sparse, mended).lsd_db < 0.6 * evaluate(sparse, noisy).lsd_db);
  const auto doubt = [](const HrirSet& set) {
    return bundled_upsampler()
        .upsample_with_uncertainty(set, {{15, 10}})
        .uncertainty.front()
        .expected_error_db;
  };
  CHECK(doubt(noisy) > 1.1 * doubt(sparse));
}

TEST_CASE("hum costs a measurement only its bass") {
  Random random(4);
  // The mannequin's own reflections would count as noise too.
  const HrirSet sparse = made_up_listener(1, layout("lap19"));
  const HrirSet noisy = with_noise(sparse, {NoiseKind::hum, 10}, random);
  const HrirSet mended = bundled_upsampler().upsample(noisy, sparse.directions);
  const auto error_db = [&](const HrirSet& set, Band band) {
    return evaluate(sparse, set, band).lsd_db;
  };
  CHECK(error_db(mended, {20, 500}) < 0.5 * error_db(noisy, {20, 500}));
  CHECK(error_db(mended, {3000, 12000}) < error_db(noisy, {3000, 12000}) + 0.3);
}

/// With noise between two frequencies that is as loud at every ear, `snr_db` below the average one.
HrirSet with_noise_in_band(HrirSet set, Band band, double snr_db, Random& random) {
  Fft fft(set.taps());
  const Eigen::ArrayXd hz = bin_frequencies_hz(set.taps(), set.rate_hz);
  const double energy = set.ears[left_ear].squaredNorm() / static_cast<double>(set.size());
  for (Index row = 0; row < set.size(); ++row) {
    for (const int ear : both_ears) {
      Spectrum spectrum = fft.forward(white_noise(set.taps(), random));
      for (Index bin = 0; bin < hz.size(); ++bin) {
        if (hz[bin] < band.low_hz || hz[bin] > band.high_hz) spectrum[bin] = 0;
      }
      const Signal noise = fft.inverse(spectrum);
      const double gain = std::sqrt(energy * std::pow(10, -snr_db / 10) / noise.square().sum());
      set.set_response(row, ear, set.response(row, ear) + gain * noise);
    }
  }
  return set;
}

TEST_CASE("noise above the audible band does not make a set noisy") {
  Random random(5);
  for (const auto& [rate_hz, taps] : {std::pair{48'000.0, 512}, {96'000.0, 512}}) {
    const HrirSet sparse = with_noise_in_band(made_up_listener(1, layout("lap19"), rate_hz, taps),
                                              {22'000, rate_hz}, 10, random);
    Notices notices;
    const HrirSet dense = bundled_upsampler().upsample(sparse, sparse.directions, notices.notify());
    CHECK(!notices.mention("found noise"));
    CHECK(evaluate(sparse, dense).lsd_db < 1e-3);
    CHECK(evaluate(sparse, dense).ild_db < 1e-3);
  }
}

TEST_CASE("noise at both ends of the spectrum leaves the band in between as measured") {
  Random random(6);
  HrirSet sparse = made_up_listener(1, layout("lap19"), 48'000, 512);
  // A faint hiss too, which the far ear's treble does not stand clear of.
  for (const auto& [band, snr_db] :
       {std::pair{Band{0, 300}, 17}, {Band{22'000, 24'000}, 15}, {Band{0, 24'000}, 28}}) {
    sparse = with_noise_in_band(sparse, band, snr_db, random);
  }
  Notices notices;
  const HrirSet dense = bundled_upsampler().upsample(sparse, sparse.directions, notices.notify());
  CHECK(notices.mention("found noise in the bass"));
  CHECK(evaluate(sparse, dense, {2000, 24'000}).lsd_db < 1e-3);
  CHECK(evaluate(sparse, dense).ild_db < 0.3);
}

TEST_CASE("a ruined direction is named and discounted") {
  Random random(3);
  const HrirSet sparse = sparsify(mannequin(), layout("lap19"));
  const auto error_db = [](const HrirSet& set, Notices& notices) {
    return evaluate(mannequin(),
                    bundled_upsampler().upsample(set, mannequin().directions, notices.notify()))
        .lsd_db;
  };
  Notices none;
  const double clean_db = error_db(sparse, none);
  CHECK(!none.mention("leaving out"));

  const Index row = NeighbourSearch(sparse.directions).nearest({60, 0}).index;
  const Signal silence = Signal::Zero(sparse.taps());
  Signal click = silence;
  click[90] = 4;
  for (const Signal& fault : {silence, click, white_noise(sparse.taps(), random)}) {
    HrirSet ruined = sparse;
    for (const int ear : both_ears) {
      ruined.set_response(row, ear,
                          fault.isZero() ? fault : Signal(sparse.response(row, ear) + fault));
    }
    Notices notices;
    CHECK(error_db(ruined, notices) < clean_db + 0.2);
    CHECK_MESSAGE(notices.mention("(60, 0)"), notices.all());
  }
}

TEST_CASE("a region without measurements is said to rest on the population") {
  Notices notices;
  const auto result = bundled_upsampler().upsample_with_uncertainty(
      sparsify(mannequin(), layout("lap5")), {{10, 0}, {180, 0}}, notices.notify());
  CHECK(!result.uncertainty[0].population_only);
  CHECK(result.uncertainty[1].population_only);
  CHECK(notices.mention("behind"));
}

TEST_CASE("a plan keeps to its range, and goes on from what is measured") {
  const Directions six = bundled_upsampler().plan({6, -20, 40});
  for (const Direction& each : six) CHECK((each.elevation_deg >= -20 && each.elevation_deg <= 40));
  CHECK(bundled_upsampler().plan({2, -20, 40, pick(six, indices(4))}) == pick(six, {4, 5}));
  check_refuses("leave only 1", [] { return bundled_upsampler().plan({2, 90, 90}); });
}

}  // namespace
}  // namespace hrtfup::test
