#include "checker/concurrency.hpp"

#include <fmt/format.h>

#include <atomic>
#include <thread>
#include <utility>

#include "support/stopwatch.hpp"

namespace ssvm {
namespace {

using Answers = std::pair<States, double>;

/// All that the plugins say about one sample.
Answers answers_on(const Problem& problem, const Sample& sample) {
  return sample.with_search(problem, [](Search& search) {
    ScoredExample& example = search.example();
    search.best();
    const States y = search.output();
    return Answers(y, example.loss(y) + example.score_of_terms(y) + search.most_violated({}, 0, 0).violation);
  });
}

}  // namespace

void check_concurrency(const Problem& problem, const Samples& samples, const CheckListener& listener) {
  using enum CheckResult::Verdict;
  const std::string claim = "concurrent calls agree";
  const auto report = [&](CheckResult::Verdict verdict, const std::string& detail) {
    listener.on_result({Check::concurrency, claim, verdict, detail});
  };
  listener.on_start(claim);
  std::vector<std::pair<const Sample*, Answers>> alone;
  try {
    for (const Sample& sample : samples.all()) {
      if (sample.origin != Sample::Origin::doubtful_piece) alone.emplace_back(&sample, answers_on(problem, sample));
    }
  } catch (const std::runtime_error&) {
    return report(skipped, "the calls fail even one at a time");
  }
  constexpr std::size_t thread_count = 4;
  std::atomic<std::size_t> calls = 0;
  std::atomic<const Sample*> wrong = nullptr;
  const Stopwatch stopwatch;
  const auto hammer = [&](std::size_t i) {
    for (; wrong == nullptr && (stopwatch.seconds() < 0.4 || calls < alone.size()); ++calls) {
      const auto& [sample, answers] = alone[++i % alone.size()];
      try {
        if (answers_on(problem, *sample) != answers) wrong = sample;
      } catch (const std::runtime_error&) {
        wrong = sample;
      }
    }
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (std::size_t t = 0; t < thread_count; ++t) threads.emplace_back(hammer, t * alone.size() / thread_count);
  }
  if (wrong == nullptr) return report(passed, fmt::format("{} cases on {} threads", calls.load(), thread_count));
  report(
      failed,
      fmt::format("a plugin is not thread-safe: beside other calls, the example at {} got another answer than alone. "
                  "Look for static or mutable buffers, and make them local or thread_local",
                  wrong.load()->examples->data().where(wrong.load()->example)));
}

}  // namespace ssvm
