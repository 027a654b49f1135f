#include <hrtfup/io/sofa_reader.hpp>
#include <hrtfup/models/harmonic_transform.hpp>
#include <hrtfup/sphere/grids.hpp>

#include "support/files.hpp"
#include "support/gradients.hpp"

namespace hrtfup::test {
namespace {

/// Checks the transform of two items against `matrix`, and tells whether it went by rings.
template <class B>
bool check_transform(const HarmonicTransform<double, B>& transform, const MatrixD& matrix) {
  Random random(5);
  const auto x = random_tensor<B>({2, matrix.cols(), 3}, random);
  const Tensor<double, B> whole({matrix.rows(), matrix.cols()}, elements(matrix));
  CHECK(transform(x).shape() == Shape{2, matrix.rows(), 3});
  CHECK(largest_gap(transform(x).to_host(), matmul(whole, x).to_host()) < 1e-7);
  return transform.goes_by_rings();
}

TEST_CASE_TEMPLATE("the harmonic transform is its matrix, on any directions", B, HRTFUP_BACKENDS) {
  struct Example {
    Directions directions;
    bool rings_from;
    bool rings_to;
  };
  Random random(2);
  Directions shuffled;
  for (const Index row : random.permutation(793)) shuffled.push_back(grid("sonicom")[row]);
  const Directions holed(shuffled.begin() + 30, shuffled.end());
  const Directions repeated = grid("sonicom") + Directions{{0, 90}, {35, 90}};
  constexpr Index order = 12;
  for (const auto& [directions, rings_from, rings_to] : {
           Example{grid("sonicom"), true, true},
           Example{shuffled, true, true},
           Example{repeated, true, true},
           Example{holed, false, true},  // the fit mixes the waves of a ring that is not whole
           Example{even_grid(300), false, false},
           Example{layout("lap19"), false, false},
       }) {
    using Transform = HarmonicTransform<double, B>;
    CHECK(check_transform(Transform::from(directions, order), harmonic_fit(directions, order)) ==
          rings_from);
    CHECK(check_transform(Transform::to(directions, order), harmonics(directions, order)) ==
          rings_to);
  }
}

TEST_CASE_TEMPLATE("gradients pass through the transform by rings", B, HRTFUP_BACKENDS) {
  const auto from = HarmonicTransform<double, B>::from(grid("sonicom"), 8);
  const auto to = HarmonicTransform<double, B>::to(grid("sonicom"), 8);
  REQUIRE((from.goes_by_rings() && to.goes_by_rings()));
  Random random(6);
  const auto x = random_tensor<B>({793, 2}, random);
  check_gradients<B>({x}, [&] { return to(from(x)); });
}

TEST_CASE("measured: a SONICOM file's directions make rings" * needs_data()) {
  const Directions directions = read_sofa(data_folder() / "sonicom/train/P0002.sofa").directions;
  using Transform = HarmonicTransform<double, backend::Cpu>;
  CHECK(check_transform(Transform::from(directions, 21), harmonic_fit(directions, 21)));
  CHECK(check_transform(Transform::to(directions, 21), harmonics(directions, 21)));
}

}  // namespace
}  // namespace hrtfup::test
