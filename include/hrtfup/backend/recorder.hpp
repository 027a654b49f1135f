#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include <hrtfup/base/error.hpp>
#include <hrtfup/base/index.hpp>

namespace hrtfup::backend {

/// Adds `record` to a `Device`, whose `capture(body)` notes the work that `body` queues on this
/// thread and returns a function that queues it all at once. That work names fixed addresses, so a
/// recording keeps the memory that was allocated while it was made.
template <class Device>
class Recorder : public Device {
 public:
  static std::function<void()> record(const std::function<void()>& body) {
    require(!current(), "a recording cannot hold another");
    struct Restore {
      ~Restore() { current() = nullptr; }
    } const restore;
    current() = std::make_shared<Blocks>();
    return [blocks = current(), launch = Device::capture(body)] { launch(); };
  }

  template <class T>
  static std::shared_ptr<T> allocate(Index count) {
    if (!current()) return Device::template allocate<T>(count);
    const Index bytes = count * Index{sizeof(T)};
    std::vector<void*>& spare = current()->spare[bytes];
    if (spare.empty()) {
      spare.push_back(current()->all.emplace_back(Device::template allocate<T>(count)).get());
    }
    auto* const block = static_cast<T*>(spare.back());
    spare.pop_back();
    return {block,
            [bytes, blocks = current()](T* freed) { blocks->spare[bytes].push_back(freed); }};
  }

  template <class T>
  static void upload(T* memory, std::span<const T> host) {
    require(!current(), "an upload cannot be recorded");
    Device::upload(memory, host);
  }

  template <class T>
  static void download(std::span<T> host, const T* memory) {
    require(!current(), "a download cannot be recorded");
    Device::download(host, memory);
  }

 private:
  /// The recorded work runs in order, so a freed block may serve any later request of its size.
  struct Blocks {
    std::vector<std::shared_ptr<void>> all;
    std::map<Index, std::vector<void*>> spare;
  };

  static std::shared_ptr<Blocks>& current() {
    static thread_local std::shared_ptr<Blocks> blocks;
    return blocks;
  }
};

}  // namespace hrtfup::backend
