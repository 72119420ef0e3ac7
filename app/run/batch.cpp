#include "run/batch.hpp"

#include <deque>

#include "phasor/task.hpp"
#include "run/job.hpp"

namespace phasor::app {
namespace {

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
                      std::to_string(failed_) + " failed" +
                      (rejected_ > 0 ? "; " + std::to_string(rejected_) + " did not pass" : ""));
    return failed_ > 0 ? failure_code_ : rejected_ > 0 ? 1 : 0;
  }

 private:
  /// Runs the unfinished jobs before `end`; false if one had to be postponed.
  bool run_round(std::size_t jobs, unsigned threads, std::size_t end) {
    next_ = 0;
    first_postponed_ = SIZE_MAX;
    run_.merged.resume();
    EngineOptions options = run_.settings.engine;
    options.threads = std::max<unsigned>(1, threads / jobs);
    const auto work = [&] {
      Engine engine(options);
      for (std::size_t index = 0; (index = take_next(end)) < end;) attempt(index, engine, jobs > 1);
    };
    std::deque<Task> workers;
    while (workers.size() < jobs - 1) workers.emplace_back(work);
    work();
    for (Task& worker : workers) worker.wait();
    return first_postponed_ == SIZE_MAX;
  }

  std::size_t take_next(std::size_t end) {
    const std::lock_guard lock(mutex_);
    while (next_ < end && finished_[next_]) ++next_;
    return first_postponed_ == SIZE_MAX && next_ < end ? next_++ : end;
  }

  void attempt(std::size_t index, Engine& engine, bool shares_memory) {
    const bool skipped = run_.settings.skip_existing && run_.plan.has_all_outputs(index);
    int code = 0;
    bool failed = false;
    try {
      if (!skipped) code = run_job(command_, run_, index, engine);
    } catch (const Postponed&) {
      return;
    } catch (const std::exception& failure) {
      const auto* error = dynamic_cast<const Error*>(&failure);
      if (shares_memory && error != nullptr && error->kind() == ErrorKind::too_large &&
          run_.plan.can_run_again(index)) {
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
    if (!failed && code != 0) ++rejected_;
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
  /// Those that were done, and found to differ or to lie outside a limit.
  std::size_t rejected_ = 0;
};

}  // namespace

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
    job.outputs.commit();
    job.messages.flush();
    Scopes scopes = job.inputs.scopes();
    scopes.merge(job.outputs.scopes());
    run.idle_flags.add(scopes);
  });
  return job.exit_code;
}

int run_batch(const Command& command, const Run& run) { return Batch(command, run).run(); }

}  // namespace phasor::app
