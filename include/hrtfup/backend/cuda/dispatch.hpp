#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <hrtfup/backend/concept.hpp>
#include <hrtfup/backend/cuda/blas_plan.hpp>
#include <hrtfup/backend/cuda/kernels.hpp>
#include <hrtfup/backend/cuda/reduction_plan.hpp>
#include <hrtfup/backend/recorder.hpp>

namespace hrtfup::backend::cuda {

/// `Identity` for several outputs.
struct Identities {
  template <class V, class... Vs>
  HRTFUP_ELEMENT std::array<V, 1 + sizeof...(Vs)> operator()(V first, Vs... rest) const {
    return {first, rest...};
  }
};

/// A backend's kernels, as work for a `Device`, which supplies the memory, `capture` and
/// - `launch_threads(operation, kernel)` and `launch_warps`, which run one of kernels.hpp;
/// - `multiply(call)`, which makes a `BlasCall`.
/// The device keeps all of these in order, so scratch memory may be freed while work is pending.
template <class Device>
class Dispatch : public Recorder<Device> {
 public:
  template <class F, class T, std::size_t Outputs, std::size_t Inputs>
  static void map(Combine combine, const F& f, const std::array<View<T>, Outputs>& outputs,
                  const std::array<View<T>, Inputs>& inputs) {
    using Source = Mapped<F, T, Outputs, Inputs>;
    Source source{f, {}};
    Targets<Source> targets{};
    std::array<Axes, Source::operands> strides{};
    for (std::size_t out = 0; out < Outputs; ++out) {
      targets[out] = outputs[out].data;
      strides[out] = outputs[out].stride;
    }
    for (std::size_t input = 0; input < Inputs; ++input) {
      source.inputs[input] = inputs[input].data;
      strides[Outputs + input] = inputs[input].stride;
    }
    const Axes& extent = outputs[0].extent;
    if (const ReductionPlan plan(extent, strides[0]); plan.reduces()) {
      for (const Axes& stride : strides) check_elements(spanned(extent, stride));
      reduce(combine, source, targets, strides, plan);
    } else {
      Device::launch_threads("map", Pointwise<Source>{combine, targets, source, {extent, strides}});
    }
  }

  template <RowFunctor F, class T, std::size_t Inputs>
  static void map_rows(Combine combine, const F& f, const View<T>& out,
                       const std::array<View<T>, Inputs>& inputs) {
    check_elements(out.size());
    [&]<std::size_t... Input>(std::index_sequence<Input...> /*inputs*/) {
      Device::launch_warps("map of rows",
                           Rowwise<F, T, Input...>{combine,
                                                   f,
                                                   out.data,
                                                   {inputs[Input].data...},
                                                   static_cast<std::uint32_t>(out.extent[2]),
                                                   static_cast<std::uint32_t>(out.extent[3])});
    }(std::make_index_sequence<Inputs>());
  }

  template <class T>
  static void gemm(Combine combine, const View<T>& c, const View<T>& a, const View<T>& b) {
    require(combine != Combine::max, "gemm: products can only be assigned or added");
    if (!blas_transpose(a)) {
      gemm(combine, c, packed(a).view, b);
    } else if (!blas_transpose(b)) {
      gemm(combine, c, a, packed(b).view);
    } else if (ReductionPlan(c.extent, c.stride).reduces()) {
      // The matrices of one cuBLAS call must not overlap, so they are summed afterwards.
      const Scratch<T> products(c.extent);
      gemm(Combine::assign, products.view, a, b);
      copy(combine, c, products.view);
    } else {
      require(lies_by_rows(c), "gemm: the result is not stored by rows");
      for (const BlasCall<T>& call : blas_calls(combine, c, a, b)) Device::multiply(call);
    }
  }

  template <class T>
  static void gemm_unfolded(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a,
                            const Unfolded<T>& b) {
    const Scratch<T> left = plain(a);
    const Scratch<T> right = plain(b);
    if (const auto target = c.as_matrix(); target && lies_by_rows(*target)) {
      gemm(combine, *target, left.view, right.view);
    } else {
      const Scratch<T> product({1, 1, c.rows(), c.columns()});
      gemm(Combine::assign, product.view, left.view, right.view);
      copy(combine, c.view, View<T>::dense(product.view.data, c.view.extent));
    }
  }

  template <class T>
  static void gather(Combine combine, const View<T>& out, const View<T>& in, RowTable table) {
    check_elements(spanned(in.extent, in.stride));
    check_elements(out.extent[2] * table.width);
    const Gathered<T> source{in.data, static_cast<std::int32_t>(in.stride[2]), table.sources,
                             static_cast<std::int32_t>(table.width)};
    const Axes first_row{in.stride[0], in.stride[1], 0, in.stride[3]};
    const Walk<3> elements(out.extent, {out.stride, first_row, Axes{0, 0, table.width, 0}});
    Device::launch_threads("gather", Pointwise<Gathered<T>>{combine, {out.data}, source, elements});
  }

 private:
  /// A view, and its memory if that is ours.
  template <class T>
  struct Scratch {
    explicit Scratch(const View<T>& borrowed) : view(borrowed) {}
    explicit Scratch(const Axes& extent)
        : memory(Recorder<Device>::template allocate<T>(ReductionPlan::count(extent))),
          view(View<T>::dense(memory.get(), extent)) {}

    std::shared_ptr<T> memory;
    View<T> view;
  };

  /// As cuBLAS needs its results. Reversed rows do not.
  template <class T>
  static bool lies_by_rows(const View<T>& view) {
    const auto form = blas_transpose(view);
    return form && !form->transposed;
  }

  template <class T>
  static void copy(Combine combine, const View<T>& out, const View<T>& in) {
    map(combine, Identity{}, std::array{out}, std::array{in});
  }

  template <class T>
  static Scratch<T> packed(const View<T>& view) {
    Scratch<T> dense(view.extent);
    copy(Combine::assign, dense.view, view);
    return dense;
  }

  /// The matrix where it lies if it is a plain one, and else a copy in the order of its memory.
  template <class T>
  static Scratch<T> plain(const Unfolded<T>& matrix) {
    if (const auto view = matrix.as_matrix()) return Scratch<T>(*view);
    const Unfolded<T> source = matrix.by_columns() ? matrix.transposed() : matrix;
    const auto& [view, offset, bounds] = source;
    Scratch<T> dense(view.extent);
    Device::launch_threads(
        "unfolding",
        Pointwise<Padded<T>>{Combine::assign,
                             {dense.view.data},
                             {view.data, offset, bounds.first, bounds.length},
                             {view.extent, {dense.view.stride, view.stride, bounds.step}}});
    dense.view = View<T>::dense(dense.view.data, {1, 1, source.rows(), source.columns()});
    if (matrix.by_columns()) dense.view = dense.view.transposed();
    return dense;
  }

  /// Where several teams share a result, each writes its own part, and a second map folds those.
  template <class Source>
  static void reduce(Combine combine, const Source& source, const Targets<Source>& targets,
                     std::array<Axes, Source::operands> strides, const ReductionPlan& plan) {
    using T = typename Source::Scalar;
    require(combine != Combine::assign, "map: a reduction must add or take the maximum");
    const auto launch = [&](Combine writing, const Targets<Source>& to, Index part_stride) {
      const Reduction<Source> kernel{
          combine,    writing,    to, source, {plan.results, strides}, {plan.terms, strides},
          plan.parts, part_stride};
      if (plan.by_warps) {
        Device::launch_warps("reduction", kernel);
      } else {
        Device::launch_threads("reduction", kernel);
      }
    };
    if (plan.parts == 1) {
      launch(combine, targets, 0);
      return;
    }
    Axes extent = plan.results;
    extent[plan.term_axis] = plan.parts;
    const Scratch<T> scratch(Axes{1, 1, Source::outputs, ReductionPlan::count(extent)});
    std::array<View<T>, Source::outputs> parts{};
    std::array<View<T>, Source::outputs> results{};
    Targets<Source> part_targets{};
    for (std::size_t out = 0; out < Source::outputs; ++out) {
      part_targets[out] = scratch.view.at(0, 0, out);
      parts[out] = View<T>::dense(part_targets[out], extent);
      results[out] = {targets[out], extent, strides[out]};
      strides[out] = parts[out].sliced(plan.term_axis, 0, 1).broadcast(extent).stride;
    }
    launch(Combine::assign, part_targets, parts[0].stride[plan.term_axis]);
    map(combine, Identities{}, results, parts);
  }
};

}  // namespace hrtfup::backend::cuda
