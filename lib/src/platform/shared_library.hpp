#pragma once

namespace phasor {

/// A library that is loaded only when it is needed, and then stays.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name);

  /// Leaves `function` null, and is false, if the library or the function is missing.
  template <class Function>
  bool find(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(address_of(name));
    return function != nullptr;
  }

 private:
  void* address_of(const char* name) const;

  void* handle_;
};

}  // namespace phasor
