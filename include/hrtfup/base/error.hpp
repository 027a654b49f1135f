#pragma once

#include <functional>
#include <initializer_list>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace hrtfup {

/// What the library throws. The message names the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Receives what a user should know but that stops nothing. The library itself never prints.
using Notify = std::function<void(const std::string&)>;

namespace detail {

/// Anything that a stream takes. Messages are many, so the code that joins them exists only once.
class TextPart {
 public:
  using Manipulator = std::ios_base&(std::ios_base&);

  template <class Value>
  explicit TextPart(const Value& value)
      : value_(static_cast<const void*>(&value)), write_([](std::ostream& stream, const void* own) {
          stream << *static_cast<const Value*>(own);
        }) {}

  explicit TextPart(const char* words) : value_(words), write_(write_words) {}

  explicit TextPart(Manipulator& manipulator) : manipulator_(manipulator) {}

  void write_to(std::ostream& stream) const {
    if (manipulator_ != nullptr) {
      stream << manipulator_;
    } else {
      write_(stream, value_);
    }
  }

 private:
  static void write_words(std::ostream& stream, const void* words) {
    stream << static_cast<const char*>(words);
  }

  const void* value_ = nullptr;
  void (*write_)(std::ostream&, const void*) = nullptr;
  Manipulator* manipulator_ = nullptr;
};

[[gnu::noinline]] inline std::string joined(std::initializer_list<TextPart> parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  for (const TextPart& part : parts) part.write_to(stream);
  return stream.str();
}

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_error(
    std::initializer_list<TextPart> parts) {
  throw Error(joined(parts));
}

}  // namespace detail

/// Streams `parts` into one string, whatever the program's locale.
template <class... Parts>
std::string text(const Parts&... parts) {
  return detail::joined({detail::TextPart(parts)...});
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  detail::throw_error({detail::TextPart(parts)...});
}

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) detail::throw_error({detail::TextPart(parts)...});
}

template <class... Parts>
void tell(const Notify& notify, const Parts&... parts) {
  if (notify) notify(text(parts...));
}

/// Runs `action`, and puts `subject` (usually a file's name) in front of any error from it.
template <class Action>
decltype(auto) concerning(const std::string& subject, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    fail(subject, ": ", error.what());
  }
}

}  // namespace hrtfup
