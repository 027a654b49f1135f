#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <hrtfup/core/panels.hpp>
#include <hrtfup/core/random.hpp>
#include <hrtfup/core/tensor.hpp>
#include <hrtfup/nn/safetensors.hpp>

namespace hrtfup {

/// Tensors by name. They share their elements with the layers that made them. Those that track a
/// gradient are trained; the rest are state, such as batch norm's running statistics.
template <class T, class B>
using NamedTensors = std::map<std::string, Tensor<T, B>>;

template <class T, class B>
Index trainable_count(const NamedTensors<T, B>& tensors) {
  Index count = 0;
  for (const auto& [name, tensor] : tensors) count += tensor.node() ? tensor.size() : 0;
  return count;
}

/// Stores each tensor as `Stored`, under `prefix` and its name.
template <class Stored, class T, class B>
void store(const NamedTensors<T, B>& tensors, const std::string& prefix, Safetensors& file) {
  for (const auto& [name, tensor] : tensors) {
    const auto values = tensor.to_host();
    file.put(prefix + name, tensor.shape(), std::vector<Stored>(values.begin(), values.end()));
  }
}

/// Stores a model's tensors as a `Scope` reads them: as floats, and each in one piece.
template <class T, class B>
void store_weights(NamedTensors<T, B> tensors, const std::string& prefix, Safetensors& file) {
  for (auto& [name, tensor] : tensors) tensor = joined(tensor.detached());
  store<float>(tensors, prefix, file);
}

/// A parameter's first values: normal, with this mean and deviation.
struct Init {
  double mean = 0;
  double deviation = 0;

  static Init kaiming(Index fan_in) { return {0, std::sqrt(2 / static_cast<double>(fan_in))}; }
};

/// What a layer's constructor gets its parameters from. It names them, enters them in one
/// collection, and fills them: at random for a new model, from a file for a stored one.
template <class T, class B>
class Scope {
 public:
  Scope(NamedTensors<T, B>& tensors, Random& random)
      : tensors_(&tensors),
        make_([&random](const std::string&, const Shape& shape, Init init, Role) {
          if (init.deviation == 0) return Tensor<T, B>::full(shape, init.mean);
          auto values = random.normals<T>(shape.size(), init.deviation);
          for (T& value : values) value += static_cast<T>(init.mean);
          return Tensor<T, B>(shape, values);
        }) {}

  Scope(NamedTensors<T, B>& tensors, const Safetensors& file, const std::string& prefix)
      : tensors_(&tensors),
        make_([&file, prefix](const std::string& name, const Shape& shape, Init, Role role) {
          const auto values = file.get<float>(prefix + name, shape);
          if (role == Role::weight) return in_panels<T, B>(shape, values);
          return Tensor<T, B>::from(shape, values);
        }) {}

  // Every layer makes several scopes, once. Inlined, that would only cost compile time.
  [[gnu::noinline]] Scope(const Scope&) = default;
  Scope& operator=(const Scope&) = delete;
  [[gnu::noinline]] ~Scope() = default;

  /// The scope of a part: `scope / "encoder" / 2` names things "encoder.2.…".
  [[gnu::cold, gnu::noinline]] Scope operator/(std::string_view name) const {
    Scope inner = *this;
    inner.path_ += text(name, '.');
    return inner;
  }

  [[gnu::cold, gnu::noinline]] Scope operator/(std::integral auto number) const {
    return *this / text(number);
  }

  [[nodiscard, gnu::cold, gnu::noinline]] Tensor<T, B> parameter(const char* name,
                                                                 const Shape& shape,
                                                                 Init init) const {
    return enter(name, shape, init).track_gradient();
  }

  /// A convolution's. A stored model is there to infer, so its large weights go into panels.
  [[nodiscard, gnu::cold, gnu::noinline]] Tensor<T, B> weight(const Shape& shape, Init init) const {
    return enter("weight", shape, init, Role::weight).track_gradient();
  }

  [[nodiscard]] Tensor<T, B> state(const char* name, const Shape& shape, Init init) const {
    return enter(name, shape, init);
  }

 private:
  enum class Role : std::uint8_t { weight, other };

  Tensor<T, B>& enter(const char* name, const Shape& shape, Init init,
                      Role role = Role::other) const {
    const std::string path = path_ + name;
    const auto [entry, is_new] = tensors_->emplace(path, make_(path, shape, init, role));
    require(is_new, "scope: two tensors are named ", path);
    return entry->second;
  }

  NamedTensors<T, B>* tensors_;
  std::function<Tensor<T, B>(const std::string&, const Shape&, Init, Role)> make_;
  std::string path_;
};

}  // namespace hrtfup
