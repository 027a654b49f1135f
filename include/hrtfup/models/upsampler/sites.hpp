#pragma once

#include <cmath>
#include <vector>

#include <hrtfup/models/upsampler/prior.hpp>

namespace hrtfup::upsampler {

/// Directions at which the prior is read, each as a weighted sum of a few nodes.
class Sites {
 public:
  Sites(const Nodes& nodes, const Directions& directions)
      : points_(points_of(directions)), taps_(directions.size()) {
    const MatrixF weights = nodes.kriging().weights(directions);
    for (Index site = 0; site < size(); ++site) {
      float total = 0;
      for (Index node = 0; node < nodes.size(); ++node) {
        if (std::abs(weights(site, node)) < 1e-3) continue;
        taps_[site].push_back({node, weights(site, node)});
        total += weights(site, node);
      }
      for (Tap& tap : taps_[site]) tap.weight /= total;
    }
  }

  Sites(const Nodes& nodes, const std::vector<Index>& rows)
      : points_(points_of(pick(nodes.directions(), rows))) {
    for (const Index row : rows) taps_.push_back({{row, 1}});
  }

  [[nodiscard]] Index size() const { return std::ssize(taps_); }
  [[nodiscard]] const Points& points() const { return points_; }

  /// [nodes, columns] → [sites, columns].
  template <class Scalar>
  [[nodiscard]] Matrix<Scalar> read(const Matrix<Scalar>& at_nodes) const {
    Matrix<Scalar> result = Matrix<Scalar>::Zero(size(), at_nodes.cols());
    for (Index site = 0; site < size(); ++site) {
      for (const Tap& tap : taps_[site]) result.row(site) += tap.weight * at_nodes.row(tap.node);
    }
    return result;
  }

 private:
  struct Tap {
    Index node;
    float weight;
  };

  Points points_;
  std::vector<std::vector<Tap>> taps_;
};

/// A covariance at some sites.
struct SiteCovariance {
  MatrixC factors;
  std::vector<float> variance;
  std::vector<float> local;  ///< The deviation that the factors leave.
  float taper = 0;

  SiteCovariance() = default;
  SiteCovariance(const Covariance& at_nodes, const Sites& sites)
      : factors(sites.read(at_nodes.factors)), taper(at_nodes.taper) {
    const MatrixF whole = sites.read(at_nodes.variance);
    for (Index site = 0; site < sites.size(); ++site) {
      const float shared = parts(factors).row(site).squaredNorm();
      variance.push_back(std::max(whole(site, 0), shared));
      local.push_back(std::sqrt(variance.back() - shared));
    }
  }
};

/// How covariances fall off between two sets of sites.
class Kernel {
 public:
  Kernel(const Sites& rows, const Sites& columns)
      : chords_(convert<float>(hrtfup::chords(rows.points(), columns.points()))),
        fade_(1 - (-chords_.array()).exp()),
        local_((chords_.array() / -local_reach).exp()) {}

  [[nodiscard]] const MatrixF& chords() const { return chords_; }

  /// [rows, columns].
  MatrixC operator()(const SiteCovariance& rows, const SiteCovariance& columns) const {
    MatrixC result = times_adjoint(rows.factors, columns.factors);
    for (Index i = 0; i < result.rows(); ++i) {
      for (Index j = 0; j < result.cols(); ++j) {
        result(i, j) = result(i, j) * (1 - rows.taper * fade_(i, j)) +
                       rows.local[i] * columns.local[j] * local_(i, j);
      }
    }
    return result;
  }

  /// The same for real factors, with a weight on their part and one on the local part.
  [[nodiscard]] MatrixF real(const SiteCovariance& rows, const SiteCovariance& columns,
                             float shared, float local) const {
    MatrixF result = product(parts(rows.factors), parts(columns.factors).transpose());
    for (Index i = 0; i < result.rows(); ++i) {
      for (Index j = 0; j < result.cols(); ++j) {
        result(i, j) = shared * result(i, j) * (1 - rows.taper * fade_(i, j)) +
                       local * rows.local[i] * columns.local[j] * local_(i, j);
      }
    }
    return result;
  }

 private:
  static constexpr float local_reach = 0.1F;  // as a chord: 6°

  MatrixF chords_;
  MatrixF fade_;
  MatrixF local_;
};

}  // namespace hrtfup::upsampler
