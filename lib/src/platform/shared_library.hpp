#pragma once

namespace phasor {

#if defined(_WIN32)
inline constexpr const char* opencl_library = "OpenCL.dll";
#elif defined(__APPLE__)
inline constexpr const char* opencl_library = "/System/Library/Frameworks/OpenCL.framework/OpenCL";
inline constexpr const char* expat_library = "libexpat.1.dylib";
#else
inline constexpr const char* opencl_library = "libOpenCL.so.1";
inline constexpr const char* expat_library = "libexpat.so.1";
#endif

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
