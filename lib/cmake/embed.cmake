file(READ "${file}" hex HEX)
file(SIZE "${file}" size)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
file(WRITE "${source}" "#include <string_view>
namespace phasor::embedded {
extern const std::string_view ${name}{\"${bytes}\", ${size}};
}
")
