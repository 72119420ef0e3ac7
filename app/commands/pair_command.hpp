#pragma once

#include "commands/lag_flags.hpp"

namespace phasor::app {

/// A command that holds B against A, made of a half for signals and a half for images.
template <class ForSignals, class ForImages>
class PairCommand : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    shared_.add_to(flags, settings);
    flags.group("Signals", Suits::signals);
    audio_.add_flags(flags, settings);
    flags.group("Images", Suits::images);
    image_.add_flags(flags, settings);
  }

  void run(Job& job) const override {
    const LagInputs inputs(job);
    inputs.a.kind() == io::Kind::audio ? audio_.run(job, inputs, shared_) : image_.run(job, inputs, shared_);
  }

 private:
  LagFlags shared_;
  ForSignals audio_;
  ForImages image_;
};

}  // namespace phasor::app
