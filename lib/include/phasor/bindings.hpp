#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace phasor {

/// A structured binding names every field of a struct, so a new field would break `auto [dy, dx,
/// confidence]`. A result that has grown since it was released lists its first fields here, and bindings get
/// just those.
template <class T>
inline constexpr auto bound_fields = std::tuple<>{};

template <class T>
concept HasBoundFields = !std::is_same_v<decltype(bound_fields<T>), const std::tuple<>>;

template <std::size_t index, class T>
requires HasBoundFields<std::remove_cvref_t<T>>
constexpr auto&& get(T&& result) {
  return std::forward<T>(result).*std::get<index>(bound_fields<std::remove_cvref_t<T>>);
}

}  // namespace phasor

template <phasor::HasBoundFields T>
struct std::tuple_size<T> : std::tuple_size<std::remove_const_t<decltype(phasor::bound_fields<T>)>> {};

template <std::size_t index, phasor::HasBoundFields T>
struct std::tuple_element<index, T> {
  using type = std::remove_reference_t<decltype(phasor::get<index>(std::declval<T&>()))>;
};
