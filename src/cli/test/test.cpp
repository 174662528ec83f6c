// twinpu test: runs the cases side by side, and sums up.

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "twinpu/base/error.h"
#include "twinpu/cli/test/case.h"
#include "twinpu/report/sarif.h"

namespace twinpu::cli {
namespace {

std::vector<Result> execute_all(const std::vector<Case>& cases, const TestOptions& options) {
  std::vector<Result> results(cases.size());
  std::atomic<std::size_t> next = 0;
  std::size_t done = 0;
  std::mutex mutex;
  const auto work = [&] {
    for (std::size_t i = next++; i < cases.size(); i = next++) {
      const Result& result = results[i] = execute(cases[i], options.seconds);
      const std::lock_guard lock(mutex);
      fmt::print("[{}/{}] {} {}: {} ({:.1f} s)\n", ++done, cases.size(), cases[i].sample,
                 cases[i].variant, to_string(result.verdict), result.seconds);
      std::fflush(stdout);
    }
  };
  {
    std::vector<std::jthread> threads(std::min<std::size_t>(options.jobs, cases.size()));
    for (std::jthread& thread : threads) thread = std::jthread(work);
  }
  return results;
}

void print_summary(const std::vector<Case>& cases, const std::vector<Result>& results) {
  std::map<Verdict, std::vector<std::size_t>> by_cause;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].verdict != Verdict::kPassed) by_cause[results[i].verdict].push_back(i);
  }
  for (const auto& [verdict, indexes] : by_cause) {
    fmt::print("\n{} ({}):\n", to_string(verdict), indexes.size());
    for (const std::size_t i : indexes) {
      fmt::print("  {} {}\n", cases[i].sample, cases[i].variant);
      if (!results[i].detail.empty()) fmt::print("      {}\n", results[i].detail);
    }
  }
  const std::size_t unchecked = by_cause[Verdict::kUnchecked].size();
  const std::size_t skipped = by_cause[Verdict::kSkipped].size();
  fmt::print("\n{} passed, {} failed{}{}\n",
             std::ranges::count(results, Verdict::kPassed, &Result::verdict),
             std::ranges::count_if(results, &Result::failed),
             unchecked > 0 ? fmt::format(", {} with no verdict", unchecked) : "",
             skipped > 0 ? fmt::format(", {} skipped", skipped) : "");
}

}  // namespace

int test_samples(const TestOptions& options) {
  const std::vector<Case> cases = discover(options);
  if (!options.junit.empty()) write_junit(options.junit, {}, {});  // fails now if it is going to
  report::sarif::open();
  const std::vector<Result> results = execute_all(cases, options);
  print_summary(cases, results);
  if (!options.junit.empty()) write_junit(options.junit, cases, results);
  return std::ranges::any_of(results, &Result::failed) ? 1 : 0;
}

}  // namespace twinpu::cli
