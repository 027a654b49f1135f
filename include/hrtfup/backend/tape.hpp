#pragma once

#include <functional>
#include <utility>
#include <vector>

namespace hrtfup::backend {

/// For kernels on the host, what a graph is to CUDA's.
class Tape {
 public:
  /// Notes the kernels that `body` queues on this thread, and returns a function that runs them.
  static std::function<void()> capture(const std::function<void()>& body) {
    struct Restore {
      ~Restore() { current() = nullptr; }
    } const restore;
    Kernels kernels;
    current() = &kernels;
    body();
    return [all = std::move(kernels)] {
      for (const auto& kernel : all) kernel();
    };
  }

  /// Outside a capture, this runs it at once. It must hold its arguments by value.
  template <class Kernel>
  static void queue(const Kernel& kernel) {
    if (current() == nullptr) {
      kernel();
    } else {
      current()->push_back(kernel);
    }
  }

 private:
  using Kernels = std::vector<std::function<void()>>;

  static Kernels*& current() {
    static thread_local Kernels* kernels = nullptr;
    return kernels;
  }
};

}  // namespace hrtfup::backend
