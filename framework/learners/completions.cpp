#include "learners/completions.hpp"

#include <algorithm>
#include <map>

#include "learners/clusters.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace ssvm {

bool Completions::has_unknown_labels(const Subset& chosen) const {
  return std::ranges::any_of(chosen,
                             [&](std::size_t e) { return examples_.known_parts(e) < examples_[e].shape.parts; });
}

void Completions::guess(const Job& job, const Space& space) {
  struct Members {
    std::vector<RowView> rows;
    std::vector<std::int32_t*> states;
  };
  std::map<std::pair<std::int32_t, std::size_t>, Members> groups;  // by label and number of hidden states
  stage = Stage::unguessed;
  Random random(job.options.seed);
  const ExampleRows& rows = examples_.inputs().input;
  for (const std::size_t e : job.examples) {
    if (!examples_.is_latent(e)) continue;
    examples_.stand_in(e, truths[e]);
    const std::size_t hidden = examples_.hidden_states(e);
    if (hidden == 1) continue;
    for (std::size_t part = 0; part < truths[e].size(); ++part) {
      if (rows.count(e) != truths[e].size()) {
        truths[e][part] += static_cast<std::int32_t>(random.below(hidden));  // it has no one row to go by
      } else if (const std::int32_t label = examples_[e].truth[part]; label != SSVM_UNKNOWN) {
        Members& members = groups[{label, hidden}];
        members.rows.push_back(rows.at(e, part));
        members.states.push_back(&truths[e][part]);
      }
    }
  }
  for (const auto& [kind, members] : groups) {
    job.problem.cancellation.check();
    const std::vector<std::int32_t> clusters = k_means(members.rows, rows.width(), kind.second, random);
    for (std::size_t i = 0; i < clusters.size(); ++i) *members.states[i] += clusters[i];
  }
  // The structure may not allow those states together.
  each_loaded(job, space, space.zero(), [&](std::size_t i, Search& search) {
    search_agreeing(search, job.examples[i], Hidden::free, 1);
    std::ranges::copy(search.output(), truths[job.examples[i]].begin());
  });
  stage = Stage::settled;
}

void Completions::search_agreeing(Search& search, std::size_t example, Hidden hidden, double bonus) const {
  const Case seen(examples_[example]);
  const std::size_t count = examples_.hidden_states(example);
  thread_local Vector buffer;
  const Table added(ssvm_table{room_for(buffer, seen.parts * seen.states), seen.states});
  for (std::size_t part = 0; part < seen.parts; ++part) {
    const bool is_known = seen.truth[part] != SSVM_UNKNOWN;
    std::fill_n(added.row(part), seen.states, is_known ? forbidden : 0);
    if (is_known && hidden == Hidden::free) std::fill_n(&added(part, seen.truth[part] * count), count, 0);
    added(part, truths[example][part]) = bonus;
  }
  bool agrees = search.best_if_any({}, {1, added});
  for (std::size_t part = 0; part < seen.parts; ++part)
    agrees = agrees && added(part, search.output()[part]) != forbidden;
  if (!agrees) refuse("{}: the oracle found no output that agrees with these labels", search.example().where());
}

bool Completions::complete(Search& search, std::size_t example, Hidden hidden, Constraint& difference) {
  search_agreeing(search, example, hidden, 0);
  ScoredExample& scored = search.example();
  if (!(scored.score(search.output()) > scored.score(truths[example]))) return false;
  scored.constraint(search.output(), 1, difference);
  std::ranges::copy(search.output(), truths[example].begin());
  return true;
}

std::vector<TruthMove> Completions::complete_all(const Job& job, const Space& space, const Vector& w, Hidden hidden) {
  std::vector<TruthMove> moves(job.examples.size());
  each_loaded(job, space, w, [&](std::size_t i, Search& search) {
    moves[i].example = job.examples[i];
    complete(search, job.examples[i], hidden, moves[i].difference);
  });
  std::erase_if(moves, [](const TruthMove& move) { return move.difference.entries.empty(); });
  return moves;
}

void Completions::each_loaded(const Job& job, const Space& space, const Vector& w,
                              const std::function<void(std::size_t, Search&)>& visit) const {
  parallel_ranges(job.examples.size(), search_grain(job.examples.size()), [&](std::size_t begin, std::size_t end) {
    Search search(job.problem);
    SpaceScratch scratch;
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t e = job.examples[i];
      if (!examples_.is_latent(e)) continue;
      search.load(e, space.scores(w, e, scratch));
      visit(i, search);
    }
  });
}

}  // namespace ssvm
