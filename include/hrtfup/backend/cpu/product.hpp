#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include <hrtfup/backend/cpu/slab.hpp>

namespace hrtfup::backend::cpu {

/// c[i] ∘= Σ left[i + j] · right[j], for as many i and j as the form has.
template <class T>
struct Product {
  Combine combine;
  Form form;
  std::array<Unfolded<T>, 3> c;
  std::array<Unfolded<T>, 4> left;
  std::array<Unfolded<T>, 3> right;

  static Product plain(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a,
                       const Unfolded<T>& b) {
    return {combine, Form{}, {c}, {a}, {b}};
  }

  [[nodiscard]] Span rows() const { return {0, c[0].rows()}; }
  [[nodiscard]] Span columns() const { return {0, c[0].columns()}; }
  [[nodiscard]] Span depth() const { return {0, right[0].rows()}; }
};

/// Every `step`th position from `first` on, with padding up to as many as there are from 0 on.
template <class T>
Unfolded<T> every_nth_position(Unfolded<T> matrix, Index first, Index step) {
  const Index positions = matrix.view.extent[1];
  if (matrix.bounds.step == Axes{}) matrix.bounds = {0, {0, 1, 0, 0}, positions};
  return matrix.part(1, first, groups_of(step, positions), step);
}

/// c ∘= a·b in one of Winograd's forms, where `a` holds the windows of a convolution and each is
/// two or three hops long. They are its rows, or its columns in the weights' gradient.
template <class T>
std::optional<Product<T>> as_winograd(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a,
                                      const Unfolded<T>& b) {
  const bool turned = a.by_columns();
  const Unfolded<T> windows = turned ? a.transposed() : a;  // [item · position, tap · channel]
  const Unfolded<T>& by_position = turned ? b : c;
  const Unfolded<T>& by_tap = turned ? c : b;
  const auto& [data, extent, stride] = windows.view;
  const Axes& step = windows.bounds.step;
  // Narrow results don't repay forming the factors, least of all turned ones for short vectors.
  const Index fewest_columns = turned && !has_32_registers ? 64 : 32;
  if (!has_winograd<T> || c.columns() < fewest_columns || step[2] == 0) return std::nullopt;

  const Index hop = step[1] / step[2];  // in taps
  const bool overlap = step[1] == hop * step[2] && stride[1] == hop * stride[2] &&
                       (extent[2] == 2 * hop || extent[2] == 3 * hop);
  const bool aligned = by_position.view.extent[1] == extent[1] &&
                       by_position.bounds.step == Axes{} && by_tap.view.extent[0] == extent[2];
  if (!overlap || !aligned) return std::nullopt;

  const Index hops = extent[2] / hop;
  const Index together = 5 - hops;  // neighbouring windows, which span four hops
  Product<T> product{combine, turned ? Form{hops, together} : Form{together, hops}, {}, {}, {}};
  for (Index each = 0; each < together; ++each) {
    (turned ? product.right : product.c)[each] = every_nth_position(by_position, each, together);
  }
  for (Index each = 0; each < hops; ++each) {
    (turned ? product.c : product.right)[each] = by_tap.part(0, each * hop, hop);
  }
  for (Index each = 0; each < 4; ++each) {
    const Index window = std::min(each, together - 1);
    const Unfolded<T> part =
        every_nth_position(windows, window, together).part(2, (each - window) * hop, hop);
    product.left[each] = turned ? part.transposed() : part;
  }
  // A few rows may fill tiles so badly that the passes outnumber those of the plain form.
  const auto passes = [](Form form, Index rows) {
    return form.passes() * groups_of(form.tile_rows(), rows);
  };
  if (!has_32_registers &&
      passes(product.form, product.rows().size) >= product.form.terms * passes({}, c.rows())) {
    return std::nullopt;
  }
  return product;
}

template <class T>
Product<T> cheapest_form(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a,
                         const Unfolded<T>& b) {
  const auto winograd = as_winograd(combine, c, a, b);
  return winograd ? *winograd : Product<T>::plain(combine, c, a, b);
}

}  // namespace hrtfup::backend::cpu
