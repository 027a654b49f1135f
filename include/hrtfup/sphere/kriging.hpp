#pragma once

#include <vector>

#include <hrtfup/base/parallel.hpp>
#include <hrtfup/core/cholesky.hpp>
#include <hrtfup/sphere/neighbours.hpp>

namespace hrtfup {

/// Interpolation on the sphere by ordinary kriging with a linear variogram. It passes through its
/// nodes, is continuous everywhere, and needs no triangulation, so any layout will do. In a gap it
/// settles towards the surrounding values, where spherical harmonics would ring.
class Kriging {
 public:
  /// The solve is cubic, so a denser set is thinned to this many.
  static constexpr Index max_nodes = 1600;

  explicit Kriging(const Directions& nodes, Index limit = max_nodes)
      : node_count_(std::ssize(nodes)),
        used_(spread_subset(nodes, limit)),
        points_(points_of(pick(nodes, used_))),
        solver_(covariance()),
        average_(solver_.solve(MatrixD::Ones(points_.rows(), 1)).transpose()) {
    average_ /= average_.sum();
  }

  /// [nodes, columns] → [targets, columns].
  [[nodiscard]] MatrixF operator()(const MatrixF& values, const Directions& targets) const {
    require(values.rows() == node_count_, "kriging: ", values.rows(), " rows for ", node_count_,
            " nodes");
    MatrixD centred = convert<double>(pick_rows(values, used_));
    const MatrixD level = product(average_, centred);
    for (Index row = 0; row < centred.rows(); ++row) centred.row(row) -= level.row(0);
    const MatrixD dual = solver_.solve(std::move(centred));

    constexpr Index block = 128;  // targets at a time, so that their kernel stays in cache
    const Points all = points_of(targets);
    MatrixF result(all.rows(), values.cols());
    parallel_for((all.rows() + block - 1) / block, [&](Index number) {
      const Index rows = std::min(block, all.rows() - number * block);
      MatrixD part = product(kernel(all.middleRows(number * block, rows)), dual);
      for (Index row = 0; row < rows; ++row) part.row(row) += level.row(0);
      result.middleRows(number * block, rows) = convert<float>(part);
    });
    return result;
  }

  /// [targets, nodes]: the same map as a matrix, which is cheaper for few targets or many uses.
  [[nodiscard]] MatrixF weights(const Directions& targets) const {
    const MatrixD simple = solver_.solve(kernel(points_of(targets)).transpose()).transpose();
    MatrixF result = MatrixF::Zero(simple.rows(), node_count_);
    for (Index row = 0; row < simple.rows(); ++row) {
      const double missing = 1 - simple.row(row).sum();
      for (Index node = 0; node < simple.cols(); ++node) {
        result(row, used_[node]) =
            static_cast<float>(simple(row, node) + missing * average_(0, node));
      }
    }
    return result;
  }

 private:
  /// [targets, nodes]. It is positive definite, since 2 exceeds the sphere's mean chord of 4/3.
  [[nodiscard]] MatrixD kernel(const Points& targets) const {
    MatrixD result = chords(targets, points_);
    for (double& each : elements(result)) each = 2 - each;
    return result;
  }

  [[nodiscard]] MatrixD covariance() const {
    MatrixD result = kernel(points_);
    for (Index i = 0; i < result.rows(); ++i)
      result(i, i) += 1e-9;  // lest a repeat make it singular
    return result;
  }

  Index node_count_;
  std::vector<Index> used_;
  Points points_;
  Cholesky solver_;
  MatrixD average_;  ///< The weights of the best estimate of the field's mean.
};

}  // namespace hrtfup
