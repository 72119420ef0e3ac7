#include "run/runner.hpp"

#include <sys/stat.h>

#include "core/thread_pool.hpp"
#include "run/job.hpp"
#include "run/signals.hpp"

namespace phasor::app {
namespace {

int run_job(const Command& command, const Run& run, std::size_t index, Engine& engine) {
  Job job(run, index, engine);
  about(job.name(), [&] {
    run.plan.check_formats(index);
    try {
      command.run(job);
    } catch (const std::bad_alloc&) {
      throw Error(ErrorKind::too_large,
                  "out of memory; use less of the input, or raise the process's memory limit");
    }
    job.commit();
  });
  return job.exit_code;
}

bool is_regular_file(const std::string& path) {
  struct stat status {};
  return path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

/// Parallel jobs share one memory budget. One that does not fit beside the others is run again alone.
class Batch {
 public:
  Batch(const Command& command, const Run& run) : command_(command), run_(run), finished_(run.plan.size()) {}

  int run() {
    const Settings& settings = run_.settings;
    const unsigned threads = settings.engine.threads > 0 ? settings.engine.threads : usable_cores();
    std::size_t jobs =
        std::clamp<std::size_t>(run_.plan.size(), 1, settings.jobs > 0 ? settings.jobs : threads);
    const Engine is_available(settings.engine);
    while (!run_round(jobs, threads, run_.plan.size())) {
      const std::size_t failed = failed_;
      run_round(1, threads, first_postponed_ + 1);
      if (failed_ == failed) jobs = (jobs + 1) / 2;
    }
    run_.console.clear_progress();
    run_.merged.finish(done_ > 0 || failed_ == 0);
    run_.console.note(std::to_string(done_) + " done, " + std::to_string(skipped_) + " skipped, " +
                      std::to_string(failed_) + " failed");
    return failed_ > 0 ? failure_code_ : verdict_;
  }

 private:
  /// Runs the unfinished jobs before `end`; false if one had to be postponed.
  bool run_round(std::size_t jobs, unsigned threads, std::size_t end) {
    next_ = 0;
    first_postponed_ = SIZE_MAX;
    run_.merged.resume();
    EngineOptions options = run_.settings.engine;
    options.threads = std::max<unsigned>(1, threads / jobs);
    ThreadPool workers(jobs);
    workers.for_ranges(jobs, 1, [&](std::size_t, std::size_t) {
      Engine engine(options);
      for (std::size_t index = 0; (index = take_next(end)) < end;) attempt(index, engine, jobs > 1);
    });
    return first_postponed_ == SIZE_MAX;
  }

  std::size_t take_next(std::size_t end) {
    const std::lock_guard lock(mutex_);
    while (next_ < end && finished_[next_]) ++next_;
    return first_postponed_ == SIZE_MAX && next_ < end ? next_++ : end;
  }

  void attempt(std::size_t index, Engine& engine, bool has_company) {
    const bool skipped = run_.settings.skip_existing && run_.plan.has_all_outputs(index);
    int code = 0;
    bool failed = false;
    try {
      if (!skipped) code = run_job(command_, run_, index, engine);
    } catch (const Postponed&) {
      return;
    } catch (const std::exception& failure) {
      const auto* error = dynamic_cast<const Error*>(&failure);
      if (has_company && error != nullptr && error->kind() == ErrorKind::too_large &&
          std::ranges::all_of(run_.plan.inputs(index), is_regular_file)) {
        const std::lock_guard lock(mutex_);
        first_postponed_ = std::min(first_postponed_, index);
        return run_.merged.postpone(index);
      }
      code = run_.console.report(std::current_exception());
      failed = true;
    }
    run_.merged.mark_finished(index);

    const std::lock_guard lock(mutex_);
    finished_[index] = true;
    ++(skipped ? skipped_ : failed ? failed_ : done_);
    if (!failed) verdict_ = std::max(verdict_, code);
    if (failed && index < first_failed_) std::tie(first_failed_, failure_code_) = std::pair(index, code);
    run_.console.progress(static_cast<double>(done_ + failed_),
                          static_cast<double>(run_.plan.size() - skipped_), "files");
  }

  const Command& command_;
  const Run& run_;
  std::mutex mutex_;
  std::vector<bool> finished_;
  std::size_t next_ = 0;
  std::size_t first_postponed_ = SIZE_MAX;
  std::size_t first_failed_ = SIZE_MAX;
  std::size_t done_ = 0;
  std::size_t skipped_ = 0;
  std::size_t failed_ = 0;
  int failure_code_ = 0;
  int verdict_ = 0;
};

void check_settings(const Settings& settings, const std::optional<render::Terminal>& terminal) {
  if (settings.read.raw_audio && settings.read.raw_array)
    fail_usage("--raw and --raw-array both describe the input; give one");
  if (settings.picture.min_frequency >= settings.picture.max_frequency)
    fail_usage("--min-frequency must be below --max-frequency");
  for (const Destination& output : settings.outputs) {
    if (terminal && output.path == "-" && output.format && !is_text(*output.format) &&
        output.format != Format::svg) {
      fail_usage("a terminal cannot show " + name_of(*output.format) +
                 "; add -o FILE, or redirect the output");
    }
    struct stat input {};
    struct stat target {};
    if (settings.keep_partial && !settings.operands.empty() &&
        stat(settings.operands[0].c_str(), &input) == 0 && stat(output.path.c_str(), &target) == 0 &&
        input.st_ino == target.st_ino && input.st_dev == target.st_dev) {
      fail_usage("--keep-partial could replace the input by a part of it; write to another file");
    }
  }
}

}  // namespace

int run_command(BoundCommand& bound) {
  Settings& settings = bound.settings;
  bound.command->prepare(settings);
  set_memory_limit(settings.max_memory);
  const Plan plan(bound.entry, settings);
  const std::optional<render::Terminal> terminal = output_terminal();
  check_settings(settings, terminal);
  if (plan.is_batch() && !settings.single_input_flag.empty()) {
    fail_usage(settings.single_input_flag + " is for one input, not a batch; run the inputs one by one");
  }
  handle_signals(settings.keep_partial);

  Console console(settings.quiet);
  MergedOutputs merged(plan, settings);
  const Run run{settings, plan, console, merged, terminal};
  if (plan.is_batch()) return Batch(*bound.command, run).run();
  if (settings.skip_existing && plan.has_all_outputs(0)) return 0;
  Engine engine(settings.engine);
  const int code = run_job(*bound.command, run, 0, engine);
  merged.finish(true);
  return code;
}

}  // namespace phasor::app
