// Times the CPU backend's matrix product beside Eigen's and a BLAS's, at the shapes of our layers.

#include <algorithm>
#include <cstdio>

#include <hrtfup/core/algebra.hpp>

#include "serve.hpp"

#ifdef HRTFUP_WITH_BLAS
#include <cblas.h>
#endif

namespace {

using hrtfup::MatrixF;

void compare(int rows, int depth, int columns) {
  const MatrixF a = MatrixF::Random(rows, depth);
  const MatrixF b = MatrixF::Random(depth, columns);
  MatrixF c = MatrixF::Zero(rows, columns);
  const auto report = [&](const char* name, const auto& multiply) {
    const double least = std::ranges::min(hrtfup::bench::time_runs(multiply, 20));
    std::printf("  %s %4.0f", name, 2e-9 * rows * depth * columns / least);
  };
  std::printf("%5d x %4d x %4d", rows, depth, columns);
  report("hrtfup", [&] { hrtfup::add_product(c, a, b); });
  report("Eigen", [&] { c.noalias() += a * b; });
#ifdef HRTFUP_WITH_BLAS
  report("BLAS", [&] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, depth, 1, a.data(), depth,
                b.data(), columns, 1, c.data(), columns);
  });
#endif
  std::puts(" GFLOP/s");
}

}  // namespace

int main() try {
  compare(2048, 128, 32);
  compare(4096, 192, 64);
  compare(793, 484, 256);
  compare(16, 2048, 512);
  compare(2048, 2048, 512);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
