#include <hrtfup/core/convolution.hpp>
#include <hrtfup/core/elementwise.hpp>
#include <hrtfup/core/gather.hpp>
#include <hrtfup/core/matmul.hpp>
#include <hrtfup/core/rearrange.hpp>

#include "support/operands.hpp"

namespace hrtfup::test {
namespace {

struct SumAndProduct {
  template <class V>
  HRTFUP_ELEMENT std::array<V, 2> operator()(V a, V b) const {
    return {a + b, a * b};
  }
};

TEST_CASE_TEMPLATE("a backend maps any views, with every way to combine", Tested,
                   HRTFUP_FAST_BACKENDS) {
  for (const Combine combine : {Combine::assign, Combine::add, Combine::max}) {
    check_exact<Tested>(100, [&]<class B>(OperandMaker<B>& maker) {
      const Axes extent = maker.extent_up_to({3, 5, 40, 70});
      const auto out = maker.strided(combine == Combine::assign ? extent : maker.thinned(extent));
      const auto a = maker.strided(extent);
      const auto b = maker.strided(maker.thinned(extent));
      launch<B>(combine, fn::WeightedSum{2, -1}, out.view, a.view, b.view);
      return out.memory;
    });
  }
}

TEST_CASE_TEMPLATE("a backend multiplies any views, with shared and summed batches", Tested,
                   HRTFUP_FAST_BACKENDS) {
  for (const Combine combine : {Combine::assign, Combine::add}) {
    check_exact<Tested>(200, [&]<class B>(OperandMaker<B>& maker) {
      const auto [outer, inner, rows, columns] = maker.extent_up_to({4, 4, 19, 19});
      const Index depth = maker.length_up_to(19);
      const Axes extent{outer, inner, rows, columns};
      const auto c = maker.padded(combine == Combine::add ? maker.thinned(extent, 2) : extent);
      const auto a = maker.strided(maker.thinned({outer, inner, rows, depth}, 2));
      const auto b = maker.strided(maker.thinned({outer, inner, depth, columns}, 2));
      detail::gemm<B>(combine, c.view, a.view, b.view);
      return c.memory;
    });
  }
}

TEST_CASE_TEMPLATE("a backend gathers any rows", Tested, HRTFUP_FAST_BACKENDS) {
  for (const Combine combine : {Combine::assign, Combine::add}) {
    check_exact<Tested>(50, [&]<class B>(OperandMaker<B>& maker) {
      const auto [outer, inner, rows, columns] = maker.extent_up_to({3, 3, 50, 40});
      const Index input_rows = maker.length_up_to(50);
      const Index width = maker.length_up_to(5);
      std::vector<std::int32_t> sources(rows * width);
      for (auto& row : sources) row = static_cast<int>(maker.random().below(input_rows + 1) - 1);
      const auto out = maker.padded({outer, inner, rows, columns});
      const auto in = maker.padded({outer, inner, input_rows, columns});
      RowMap<B>(sources, width, input_rows).apply(combine, out.view, in.view);
      return out.memory;
    });
  }
}

TEST_CASE_TEMPLATE("a backend maps to several outputs", Tested, HRTFUP_FAST_BACKENDS) {
  for (const Combine combine : {Combine::assign, Combine::add, Combine::max}) {
    check_exact<Tested>(30, [&]<class B>(OperandMaker<B>& maker) {
      const Axes extent = maker.extent_up_to({1, 4, 700, 70});
      Axes both = combine == Combine::assign ? extent : maker.thinned(extent);
      both[0] = 2;
      const auto out = maker.strided(both);
      const auto a = maker.padded(extent);
      const auto b = maker.padded(maker.thinned(extent));
      launch<B>(combine, SumAndProduct{},
                std::array{out.view.sliced(0, 0, 1), out.view.sliced(0, 1, 1)}, a.view, b.view);
      return out.memory;
    });
  }
}

// The large sizes pass the CPU's blocks in depth and width, and its limit for reading in place.
TEST_CASE_TEMPLATE("a backend convolves with any window, forwards and backwards", Tested,
                   HRTFUP_FAST_BACKENDS) {
  for (const auto& [trials, limits] : {std::pair{60, Axes{3, 40, 40, 40}},
                                       {3, {2, 2, 200, 600}},
                                       {3, {2, 70, 140, 33}},
                                       {3, {2, 100, 24, 70}}}) {
    check_exact<Tested>(trials, [is_large = trials <= 3,
                                 most = limits]<class B>(OperandMaker<B>& maker) {
      const bool overlaps = maker.trial() % 2 == 0;
      auto [batch, length, in, out] = is_large ? most : maker.extent_up_to(most);
      if (maker.random().chance(0.5)) out = (out + 15) / 16 * 16;
      // The CPU takes windows of two or three strides in Winograd's forms.
      const Index stride = maker.length_up_to(3);
      const Window window =
          overlaps ? Window{(2 + maker.trial() / 2 % 2) * stride, stride, maker.random().below(2)}
                   : Window{maker.length_up_to(4), stride, maker.random().below(2),
                            maker.length_up_to(2)};
      const auto leaf = [&](const Shape& shape) {
        return maker.dense(shape.axes()).memory.reshaped(shape).track_gradient();
      };
      const auto x = leaf(
          {batch, window.transposed_length(2 * length + 2) + maker.random().below(stride + 1), in});
      const auto there = leaf({window.kernel, in, out});
      const auto back = leaf({window.kernel, in, out});
      std::vector<Tensor<float, B>> all{convolve(x, there, window),
                                        convolve_transposed(x, back, window)};
      for (const auto& y : all) {
        backward(dot_along(-1, y.reshaped({y.size()}), leaf({y.size()}).detached()));
      }
      all.insert(all.end(), {x.gradient(), there.gradient(), back.gradient()});
      for (auto& each : all) each = each.reshaped({each.size()});
      return concatenate(all, -1);
    });
  }
}

}  // namespace
}  // namespace hrtfup::test
