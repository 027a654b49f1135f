#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <span>
#include <system_error>
#include <utility>
#include <vector>

#include <hrtfup/base/error.hpp>

#if __has_include(<unistd.h>)
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace hrtfup {

using Path = std::filesystem::path;

/// The size in bytes of a file that can be read; otherwise an error that says why not.
inline std::uintmax_t readable_size(const Path& path, std::uintmax_t limit_bytes = UINTMAX_MAX) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  require(!error, "cannot be read (", error.message(), "); check the path");
  require(std::ifstream(path).is_open(), "cannot be opened; check its permissions");
  require(size <= limit_bytes, "has ", size, " bytes; the limit is ", limit_bytes);
  return size;
}

/// The first `size` bytes of a file that has as many.
inline std::vector<std::byte> read_start(const Path& path, std::uintmax_t size) {
  std::vector<std::byte> bytes(size);
  std::ifstream stream(path, std::ios::binary);
  stream.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size));
  require(stream.good(), "could not be read to its end");
  return bytes;
}

inline std::vector<std::byte> read_bytes(const Path& path, std::uintmax_t limit_bytes) {
  return read_start(path, readable_size(path, limit_bytes));
}

/// Bytes, and what keeps them in memory.
struct SharedBytes {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;

  template <class T>
  static SharedBytes of(std::vector<T> values) {
    const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
    return {std::as_bytes(std::span(*owner)), owner};
  }
};

/// A whole file, without a copy where the system can map it. While the result lives, the file may
/// be replaced by a rename, but not cut short.
inline SharedBytes map_bytes(const Path& path, std::uintmax_t limit_bytes) {
  const auto size = readable_size(path, limit_bytes);
#if __has_include(<unistd.h>)
  if (const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC); file >= 0) {
    void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    ::close(file);
    if (start != MAP_FAILED) {
      return {{static_cast<const std::byte*>(start), size},
              {start, [size](void* block) { ::munmap(block, size); }}};
    }
  }
#endif
  return SharedBytes::of(read_start(path, size));
}

/// A file that takes its name only once it is whole. Until `commit`, bytes go to a hidden file
/// beside it, which is removed on failure, and a file of that name stays as it was.
class OutputFile {
 public:
  explicit OutputFile(const Path& path)
      : path_(path),
        draft_(path.parent_path() / text(".hrtfup-", std::hex, std::random_device()(), ".tmp")),
        stream_(std::fopen(draft_.string().c_str(), "wbx")) {
    check(stream_ != nullptr);
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() {
    stream_.reset();
    std::error_code ignored;
    std::filesystem::remove(draft_, ignored);
  }

  template <class Contiguous>
  void write(const Contiguous& items) {
    const auto bytes = std::as_bytes(std::span(items));
    if (bytes.empty()) return;
    check(std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) == bytes.size());
    check(std::fflush(stream_.get()) == 0);
  }

  /// Where the bytes so far can be read back.
  [[nodiscard]] const Path& draft() const { return draft_; }

  void commit() {
#if __has_include(<unistd.h>)
    check(::fsync(::fileno(stream_.get())) == 0);
#endif
    check(std::fclose(stream_.release()) == 0);
    std::error_code error;
    std::filesystem::rename(draft_, path_, error);
    if (error) refuse(error);
  }

 private:
  struct Close {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  void check(bool succeeded) const {
    if (!succeeded) refuse({errno, std::generic_category()});
  }

  [[noreturn]] void refuse(std::error_code error) const {
    fail(path_.string(), ": cannot be written (", error.message(),
         "); choose a folder that exists, is writable and has room");
  }

  Path path_;
  Path draft_;
  std::unique_ptr<std::FILE, Close> stream_;
};

inline void write_text(const Path& path, const std::string& content) {
  OutputFile file(path);
  file.write(content);
  file.commit();
}

}  // namespace hrtfup
