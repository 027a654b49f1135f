#pragma once

#include <concepts>
#include <span>

#include <hrtfup/core/rearrange.hpp>

/// A convolution's weight, [kernel, in, out], may be cut along `out` into panels:
/// [panels, kernel, in, out / panels]. Inference is then faster, and training slower.
namespace hrtfup {

/// The shape of a weight's panels, side by side.
inline Shape joined_shape(const Shape& panels) {
  return {panels[-3], panels[-2], panels[-4] * panels[-1]};
}

/// A weight from its values, in the panels that the backend reads fastest. One that fits the cache
/// stays whole.
template <class T, class B>
Tensor<T, B> in_panels(const Shape& shape, std::span<const float> values) {
  if constexpr (backend::ReadsPanels<B> && std::same_as<T, float>) {
    constexpr Index least_size = 1 << 17;
    constexpr Index width = B::panel_width;
    require(std::ssize(values) == shape.size(), values.size(), " values for shape ", shape);
    if (shape.size() >= least_size && shape[-1] > width && shape[-1] % width == 0) {
      Tensor<T, B> panels({shape[-1] / width, shape[-3], shape[-2], width});
      // The axes are in the order of the values, so that those are read in one sweep.
      const View<T> target = panels.view().swapped(0, 1).swapped(1, 2);
      launch<B>(Combine::assign, fn::Identity{}, target,
                View<T>::dense(const_cast<T*>(values.data()), target.extent));
      return panels;
    }
  }
  return Tensor<T, B>::from(shape, values);
}

/// The weight in one piece. Any tensor of under four axes stays as it is.
template <class T, class B>
Tensor<T, B> joined(const Tensor<T, B>& panels) {
  const Shape& shape = panels.shape();
  if (shape[-4] == 1) return panels;
  return swap_axes(panels.reshaped({shape[-4], shape[-3] * shape[-2], shape[-1]}), -3, -2)
      .reshaped(joined_shape(shape));
}

}  // namespace hrtfup
