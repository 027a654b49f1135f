#pragma once

#include <cmath>
#include <vector>

#include <hrtfup/core/cholesky.hpp>
#include <hrtfup/models/cascade_sizes.hpp>
#include <hrtfup/models/layout_regression.hpp>

namespace hrtfup::cascade {

/// A skip around the U-Net: for each direction and ear, the linear map that best takes the noisy
/// deviation's trusted bins to the clean one's. It averages over bins where noise prevails.
class SpectralFilter {
 public:
  SpectralFilter(const std::vector<Sighting>& sightings, const LayoutFrame& frame)
      : weights_(2 * std::ssize(frame.rows()) * bins, bins) {
    parallel_for(2 * std::ssize(frame.rows()), [&](Index response) {
      const Index place = response / 2;
      const Index ear = response % 2;
      const Index row = frame.rows()[place];
      MatrixD noisy(sightings.size(), bins);
      MatrixD clean(sightings.size(), bins);
      for (Index each = 0; each < noisy.rows(); ++each) {
        const auto& [truth, seen] = sightings[each];
        for (Index bin = 0; bin < bins; ++bin) {
          noisy(each, bin) = seen.hrtf.magnitude_db[ear](place, bin);
          clean(each, bin) = truth->magnitude_db[ear](row, bin) -
                             frame.mean().magnitude_db[ear](row, bin) - seen.level_db;
        }
      }
      weights_.middleRows(response * bins, bins) = convert<float>(regression(noisy, clean));
    });
  }

  SpectralFilter(const ModelFile& file, const LayoutFrame& frame)
      : weights_(file.matrix("filter", 2 * std::ssize(frame.rows()) * bins, bins)) {}

  void store(ModelFile& file) const { file.put("filter", weights_); }

  [[nodiscard]] Hrtf operator()(Hrtf deviation) const {
    for (Index response = 0; response < 2 * deviation.size(); ++response) {
      auto spectrum = deviation.magnitude_db[response % 2].block(response / 2, 0, 1, bins);
      spectrum = product(spectrum, weights_.middleRows(response * bins, bins));
    }
    return deviation;
  }

 private:
  /// Few listeners give chance correlations between distant bins, so those are damped.
  static MatrixD regression(const MatrixD& noisy, const MatrixD& clean) {
    constexpr double reach_bins = 16;
    constexpr double ridge = 0.1;
    MatrixD among = product(noisy.transpose(), noisy);
    MatrixD cross = product(noisy.transpose(), clean);
    const double nugget = ridge * among.trace() / bins + 1e-6;
    for (Index from = 0; from < bins; ++from) {
      for (Index to = 0; to < bins; ++to) {
        const double damping =
            std::exp(-0.5 * std::pow(static_cast<double>(from - to) / reach_bins, 2));
        among(from, to) *= damping;
        cross(from, to) *= damping;
      }
      among(from, from) += nugget;
    }
    return Cholesky(among).solve(cross);
  }

  MatrixF weights_;  ///< A [bins, bins] block for each direction, then ear.
};

}  // namespace hrtfup::cascade
