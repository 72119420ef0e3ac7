#pragma once

#include "output/result.hpp"
#include "phasor/io/audio.hpp"

namespace phasor::app {

struct EncodeContext {
  Engine& engine;
  const PictureSettings& picture;
  io::Notify warn;
};

/// Writes a result in any format but text.
void encode(const Result& result, Format format, io::Sink& sink, const EncodeContext& context);

/// With the user's colour map.
render::Figure styled(render::Figure figure, const PictureSettings& settings);

io::TextFormat text_format(Format format);
io::AudioContainer audio_container(Format format);

}  // namespace phasor::app
