#include "manual/manual.hpp"

namespace phasor::app {
namespace {

std::string roff(std::string_view text) {
  std::string line = "\\&";
  for (const char c : text)
    line += c == '-' ? "\\-" : c == '\\' ? "\\e" : c == '\'' ? "\\(aq" : std::string(1, c);
  return line + "\n";
}

std::string entries_for(const FlagSet& flags, bool shared) {
  std::string text;
  for (const Flag& flag : flags.all()) {
    if (flag.is_shared == shared && !flag.is_ignored)
      text += ".TP\n.B " + roff(synopsis_of(flag)) + roff(description_of(flag));
  }
  return text;
}

}  // namespace

std::string man_page() {
  std::string page = ".TH PHASOR 1 \"\" \"phasor " PHASOR_VERSION
                     "\"\n"
                     R"(.SH NAME
phasor \- spectra of audio and images, in real units
.SH SYNOPSIS
.B phasor
.I command input
\&... [\fB\-o\fR \fIoutput\fR]... [\fIflags\fR]
.SH DESCRIPTION
Content decides an input's format, and \fB\-\fR is standard input.
An output's extension decides its format, and it appears whole or not at all.
With no \fB\-o\fR, a terminal gets a picture and a pipe gets CSV.
Several inputs or a folder go with a pattern such as \fBout/{stem}.png\fR.
.SH COMMANDS
)";
  for (const CommandEntry* entry : all_commands()) {
    page += ".SS " + roff(std::string("phasor ") + entry->name + " " + entry->usage) +
            roff(std::string(entry->summary) + ". Writes " + entry->formats() + ".");
    page += entries_for(BoundCommand(*entry).flags, false);
    for (const Example& example : entry->examples)
      page += ".PP\n" + roff(std::string("Example: ") + example.purpose) + ".RS\n.EX\n" + roff(example.line) +
              ".EE\n.RE\n";
  }
  return page + ".SH SHARED FLAGS\n" + entries_for(BoundCommand(*all_commands().front()).flags, true) +
         R"(.SH EXIT STATUS
.IP 0
Done.
.IP 1
\fBcompare\fR found a difference.
.IP 2
Bad command line.
.IP 3
An input is damaged, unsupported, too large, or unfit for the command.
.IP 4
A file could not be opened or written.
.IP 5
The back end is unavailable.
.IP 70
A bug in phasor.
.SH ENVIRONMENT
\fBNO_COLOR\fR, \fBCOLORTERM\fR, \fBTERM\fR and the locale decide how a terminal is drawn on.
\fBTMPDIR\fR holds copies of pipes whose format needs seeking.
\fBXDG_CACHE_HOME\fR holds compiled OpenCL programs.
)";
}

}  // namespace phasor::app
