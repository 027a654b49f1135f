#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <hrtfup/models/model_file.hpp>
#include <hrtfup/models/upsampler/contrasts.hpp>

/// What the population says before any measurement. It describes one left ear: a right ear is a
/// left ear at mirrored directions, which doubles the data and makes every result symmetric.
namespace hrtfup::upsampler {

/// A covariance between directions: factors · factorsᴴ, and what those miss as local variation.
struct Covariance {
  MatrixC factors;   ///< [directions, rank].
  MatrixF variance;  ///< [directions, 1]: the whole of it.
  /// The share of the factors' part that fades with distance. Few listeners give chance
  /// correlations between distant directions, above all in fine detail.
  float taper = 0;

  /// Factors are stored in 8 bits, with a step for each direction.
  void store(ModelFile& file, const std::string& name) const {
    const auto values = parts(factors);
    MatrixF steps(values.rows(), 1);
    std::vector<std::int8_t> rounded;
    for (Index row = 0; row < values.rows(); ++row) {
      steps(row, 0) = values.row(row).cwiseAbs().maxCoeff() / 127 + 1e-20F;
      for (const float value : values.row(row)) {
        rounded.push_back(static_cast<std::int8_t>(std::lround(value / steps(row, 0))));
      }
    }
    file.arrays.put(name + ".factors", {factors.rows(), factors.cols(), 2}, std::move(rounded));
    file.put(name + ".steps", steps);
    file.put(name + ".variance", variance);
    file.arrays.put<float>(name + ".taper", {1}, {taper});
  }

  static Covariance from(const ModelFile& file, const std::string& name, Index directions) {
    const Index rank = file.arrays.shape(name + ".factors")[-2];
    const auto rounded = file.arrays.get<std::int8_t>(name + ".factors", {directions, rank, 2});
    const MatrixF steps = file.matrix(name + ".steps", directions, 1);
    Covariance result{MatrixC(directions, rank), file.matrix(name + ".variance", directions, 1),
                      file.arrays.get<float>(name + ".taper", {1}).front()};
    parts(result.factors) =
        Matrix<std::int8_t>::Map(rounded.data(), directions, 2 * rank).cast<float>();
    for (Index row = 0; row < directions; ++row) parts(result.factors).row(row) *= steps(row, 0);
    return result;
  }
};

/// The directions at which the prior is held. Each one's mirror image is among them.
class Nodes {
 public:
  static constexpr Index max_count = Kriging::max_nodes;

  explicit Nodes(Directions directions)
      : directions_(std::move(directions)), kriging_(directions_) {
    const NeighbourSearch search(directions_);
    for (const Direction& each : directions_)
      mirror_.push_back(search.nearest(each.mirrored()).index);
  }

  [[nodiscard]] Index size() const { return std::ssize(directions_); }
  [[nodiscard]] const Directions& directions() const { return directions_; }
  [[nodiscard]] const std::vector<Index>& mirror() const { return mirror_; }
  [[nodiscard]] const Kriging& kriging() const { return kriging_; }

 private:
  Directions directions_;
  Kriging kriging_;
  std::vector<Index> mirror_;
};

struct Prior {
  static constexpr Index max_rigs = 16;

  std::shared_ptr<const Nodes> nodes;
  /// Each rig's left ear, then its right: [nodes, bins in dB | cues]. No rig is symmetric.
  std::vector<MatrixF> rig_means;
  std::array<std::vector<Covariance>, layer_count> spectra;  ///< By layer, then band.
  /// These share their components, so their factors give the covariance between them too.
  Covariance itd;
  std::array<Covariance, contrast_count> contrasts;

  [[nodiscard]] const Covariance& cue(Index number) const {
    return number == 0 ? itd : contrasts[number - 1];
  }

  [[nodiscard]] Index rigs() const { return std::ssize(rig_means) / 2; }

  /// The means mixed by the left ear's `weights`. The right ear takes the other one of each pair.
  [[nodiscard]] MatrixF mean(const std::vector<float>& weights, int side) const {
    MatrixF sum = MatrixF::Zero(nodes->size(), bins + cue_count);
    for (Index each = 0; each < 2 * rigs(); ++each) {
      if (weights[each] > 0) sum += weights[each] * rig_means[each ^ side];
    }
    return sum;
  }

  /// The first rig's mean, with both ears.
  [[nodiscard]] Hrtf mean_listener() const {
    const MatrixF right = pick_rows(rig_means[right_ear], nodes->mirror());
    return {nodes->directions(),
            {rig_means[left_ear].leftCols(bins), right.leftCols(bins)},
            rig_means[left_ear].col(bins)};
  }

  void store(ModelFile& file) const {
    file.put("nodes", nodes->directions());
    file.describe("sizes", {{"rigs", rigs()}, {"contrasts", contrast_count}});
    for (Index each = 0; each < 2 * rigs(); ++each) file.put(text("mean.", each), rig_means[each]);
    for (Index layer = 0; layer < layer_count; ++layer) {
      for (std::size_t band = 0; band < bands().size(); ++band) {
        spectra[layer][band].store(file, text("spectra.", layer, '.', band));
      }
    }
    itd.store(file, "itd");
    for (Index each = 0; each < contrast_count; ++each)
      contrasts[each].store(file, text("contrast.", each));
  }

  /// From a default model's file.
  static Prior read(const Path& path) {
    const ModelFile file = ModelFile::read(path);
    return concerning(path.string(), [&] { return from(file.expect("default")); });
  }

  static Prior from(const ModelFile& file) {
    Prior prior;
    prior.nodes = std::make_shared<Nodes>(file.directions("nodes", Nodes::max_count));
    const Index count = prior.nodes->size();
    const auto sizes = file.description<std::map<std::string, Index>>("sizes");
    const Index rigs = sizes.contains("rigs") ? sizes.at("rigs") : 0;
    Safetensors::check(rigs >= 1 && rigs <= max_rigs, "it states ", rigs, " rigs");
    for (Index each = 0; each < 2 * rigs; ++each) {
      prior.rig_means.push_back(file.matrix(text("mean.", each), count, bins + cue_count));
    }
    for (Index layer = 0; layer < layer_count; ++layer) {
      prior.spectra[layer].resize(bands().size());
      parallel_for(std::ssize(bands()), [&](Index band) {
        prior.spectra[layer][band] =
            Covariance::from(file, text("spectra.", layer, '.', band), count);
      });
    }
    prior.itd = Covariance::from(file, "itd", count);
    const Index rank = prior.itd.factors.cols();
    for (Index each = 0; each < contrast_count; ++each) {
      Covariance& contrast = prior.contrasts[each];
      contrast = Covariance::from(file, text("contrast.", each), count);
      Safetensors::check(contrast.factors.cols() == rank, "the cues' ranks differ");
    }
    return prior;
  }
};

}  // namespace hrtfup::upsampler
