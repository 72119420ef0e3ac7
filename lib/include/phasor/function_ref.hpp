#pragma once

#include <type_traits>
#include <utility>

namespace phasor {

template <class Signature>
class FunctionRef;

/// A parameter that takes any lambda and, unlike std::function, never allocates. It does not own the lambda,
/// so it must not outlive the call.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Function>
  requires(std::is_class_v<Function>&& std::is_invocable_r_v<Result, const Function&, Arguments...>)
      FunctionRef(const Function& function)
      : function_(&function), call_([](const void* called, Arguments... arguments) {
          return static_cast<Result>(
              (*static_cast<const Function*>(called))(std::forward<Arguments>(arguments)...));
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(function_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* function_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace phasor
