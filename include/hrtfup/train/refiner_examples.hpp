#pragma once

#include <cmath>
#include <vector>

#include <hrtfup/hrtf/noisy.hpp>
#include <hrtfup/models/upsampler/refiner_input.hpp>
#include <hrtfup/train/data_set.hpp>
#include <hrtfup/train/priors.hpp>

/// What the refiner learns from: a listener measured as a user might, and the errors of a prior
/// that has not seen that listener.
namespace hrtfup::upsampler {

struct RefinerExample {
  static constexpr Index directions = 16;

  Matrix<Eigen::half> values;  ///< [2 · directions, patches · features]: most of the memory.
  MatrixF spread_db;           ///< [2 · directions, bins], like the next two.
  MatrixF error_db;            ///< Estimate − truth.
  MatrixF energy_share;        ///< Of the truth, by bin.
};

namespace detail {

/// Nodes that a user might measure: 1 to 128, spread out or not, anywhere or in one region.
inline std::vector<Index> random_layout(const Nodes& nodes, std::vector<Index> pool,
                                        Random& random) {
  const double region = random.uniform();
  const auto outside = [&](Index node) {
    const Eigen::Vector3d point = nodes.directions()[node].vector();
    if (region < 0.06) return std::abs(point.z()) > 0.12;
    if (region < 0.12) return point.y() < 0;
    return region < 0.24 && point.x() < -0.01;
  };
  if (!std::ranges::all_of(pool, outside)) std::erase_if(pool, outside);
  const Points points = points_of(pick(nodes.directions(), pool));

  const double spread = random.uniform();  // few directions are the commoner case
  const Index count = std::min<Index>(
      std::lround(std::pow(128, spread * (0.7 + 0.3 * spread) * 0.9 + 0.1 * random.uniform())),
      std::ssize(pool));
  const Index tries = random.chance(0.6) ? 6 : 1;  // of which the farthest from the others is taken
  std::vector<double> gaps(pool.size(), 2);
  std::vector<Index> chosen;
  for (Index left = count; left > 0; --left) {
    Index best = random.below(points.rows());
    for (Index tried = 1; tried < tries; ++tried) {
      const Index other = random.below(points.rows());
      if (gaps[other] > gaps[best]) best = other;
    }
    if (gaps[best] > 0) chosen.push_back(pool[best]);
    for (Index i = 0; i < points.rows(); ++i)
      gaps[i] = std::min(gaps[i], (points.row(i) - points.row(best)).norm());
  }
  return chosen;
}

/// Adds a smooth curve of about `size_db`, the same at every direction.
inline void colour(MatrixF& magnitude_db, double size_db, Random random) {
  for (int wave = 1; wave <= 8; ++wave) {
    const double height_db = size_db * random.normal() / wave;
    const double phase = random.uniform(0, 2 * std::numbers::pi);
    for (Index bin = 0; bin < magnitude_db.cols(); ++bin) {
      const double place = std::sqrt(static_cast<double>(bin) / bins);
      magnitude_db.col(bin).array() +=
          static_cast<float>(height_db * std::sin(phase + 3 * wave * place));
    }
  }
}

/// The listener at another size, through other microphones and another loudspeaker.
inline Hrtf varied(Hrtf hrtf, Random& random) {
  const double scale = random.chance(0.7) ? random.uniform(0.96, 1.04) : 1;
  hrtf.itd_us /= static_cast<float>(scale);
  const double shared_db = random.chance(0.25) ? random.uniform(1, 7) : 0;
  const double own_db = random.chance(0.3) ? shared_db / 3 : 0;
  const auto seed = static_cast<std::uint64_t>(random.below(1 << 30));
  for (const int ear : both_ears) {
    MatrixF& magnitude_db = hrtf.magnitude_db[ear];
    magnitude_db = scale_frequencies(magnitude_db, scale);
    if (shared_db > 0) colour(magnitude_db, shared_db, Random(seed));
    if (own_db > 0) colour(magnitude_db, own_db, Random(seed, 1 + ear));
  }
  return hrtf;
}

/// Through an all-pass filter whose phase lag grows to `lag` radians at half the sample rate.
/// Measured responses are less compact than minimum-phase ones, so a gate takes more of them.
inline HrirSet dispersed(HrirSet set, double lag) {
  Fft fft(set.taps());
  Spectrum filter(fft.bins());
  for (Index bin = 0; bin < filter.size(); ++bin) {
    const double place = static_cast<double>(bin) / static_cast<double>(filter.size() - 1);
    filter[bin] = std::polar(1.0, -lag * place * place);
  }
  for (Index row = 0; row < set.size(); ++row) {
    for (const int ear : both_ears)
      set.set_response(row, ear, fft.inverse(fft.forward(set.response(row, ear)) * filter));
  }
  return set;
}

/// As in a room, where the noise is as loud at the far ear as at the near one. Its SNR is that of
/// the average response.
inline HrirSet with_room_noise(HrirSet set, const Noise& noise, Random& random) {
  const double energy = (set.ears[left_ear].squaredNorm() + set.ears[right_ear].squaredNorm()) /
                        static_cast<double>(2 * set.size());
  for (Index row = 0; row < set.size(); ++row) {
    for (const int ear : both_ears) {
      const Signal response = set.response(row, ear);
      Noise own = noise;
      own.snr_db = std::max(noise.snr_db + 10 * std::log10(response.square().sum() / energy),
                            Noise::min_snr_db);
      set.set_response(row, ear, with_noise(response, set.rate_hz, own, random));
    }
  }
  return set;
}

inline Observations measured_in_noise(Hrtf sparse, Random& random) {
  const Eigen::ArrayXd with_dc =
      Eigen::ArrayXd::LinSpaced(model_axis::bins + 1, -1, model_axis::bins - 1);
  for (MatrixF& ear : sparse.magnitude_db) ear = read_between_bins(ear, with_dc);
  NoiseKind kind = NoiseKind::white;
  if (!random.chance(0.6)) kind = random.chance(0.6) ? NoiseKind::pink : NoiseKind::hum;
  const double snr_db = random.chance(0.8) ? random.uniform(-6, 15) : random.uniform(15, 35);
  HrirSet noisy =
      dispersed(synthesise(sparse, 2 * model_axis::bins, 44100), random.uniform(-10, 10));
  if (random.chance(0.25)) {
    noisy = with_room_noise(std::move(noisy), {kind, snr_db + 5}, random);
  } else {
    noisy = with_noise(std::move(noisy), {kind, snr_db}, random);
  }
  return observe(noisy, NoiseSurvey(noisy));
}

}  // namespace detail

inline RefinerExample refiner_example(const Population& population,
                                      const std::vector<Prior>& priors, Index rig_number,
                                      Index listener, Random& random) {
  const Nodes& nodes = *population.nodes;
  const Rig& rig = population.rigs[rig_number];
  std::vector<Index> rows;  // the directions to learn from, then those measured
  std::vector<Index> mirror;
  for (Index pair = 0; pair < RefinerExample::directions / 2; ++pair) {
    const Index node = rig.covered[random.below(std::ssize(rig.covered))];
    rows.insert(rows.end(), {node, nodes.mirror()[node]});
    mirror.insert(mirror.end(), {2 * pair + 1, 2 * pair});
  }
  std::vector<Index> all = detail::random_layout(nodes, rig.covered, random);
  std::vector<Index> measured = indices(std::ssize(all));
  for (Index& row : measured) row += RefinerExample::directions;
  all.insert(all.begin(), rows.begin(), rows.end());
  const Hrtf truth = detail::varied(rig.hrtf(listener, nodes, all), random);

  const bool hidden = population.rigs.size() > 1 && random.chance(rig_number == 0 ? 0.08 : 0.4);
  const Posterior posterior(priors[listener % fold_count],
                            random.chance(0.5)
                                ? detail::measured_in_noise(truth.select(measured), random)
                                : Observations::exact(truth.select(measured), bins),
                            hidden ? rig_number : -1);
  RefinerInput input = refiner_input(posterior, nodes, rows, mirror);
  RefinerExample example{convert<Eigen::half>(input.values), input.spread_db, input.estimate_db,
                         input.estimate_db};
  for (Index row = 0; row < example.error_db.rows(); ++row) {
    for (Index bin = 0; bin < bins; ++bin) {
      const float true_db = truth.magnitude_db[row % 2](row / 2, bin);
      example.error_db(row, bin) -= true_db;
      example.energy_share(row, bin) = std::pow(10.0F, true_db / 10);
    }
    example.energy_share.row(row) /= example.energy_share.row(row).sum();
  }
  return example;
}

/// About `per_listener` examples of each listener of the first rig, and a third as many of the
/// others'. Fold 0 is for validation, and the rest for training.
inline std::vector<RefinerExample> refiner_examples(const Population& population,
                                                    const std::vector<Prior>& priors,
                                                    bool validation, Index per_listener,
                                                    std::uint64_t seed) {
  std::vector<std::pair<Index, Index>> subjects;
  for (Index round = 0; round < per_listener; ++round) {
    for (Index rig = 0; rig < (round % 3 == 0 ? std::ssize(population.rigs) : 1); ++rig) {
      for (Index listener = 0; listener < std::ssize(population.rigs[rig].listeners); ++listener) {
        if ((listener % fold_count == 0) == validation) subjects.emplace_back(rig, listener);
      }
    }
  }
  std::vector<RefinerExample> examples(subjects.size());
  parallel_for(std::ssize(subjects), [&](Index number) {
    Random random(seed, (std::uint64_t{validation ? 2U : 1U} << 32U) + number);
    examples[number] = refiner_example(population, priors, subjects[number].first,
                                       subjects[number].second, random);
  });
  return examples;
}

}  // namespace hrtfup::upsampler
