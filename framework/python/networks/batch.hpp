// The scores that a network has made, with their padding taken out.
#pragma once

#include "python/networks/per_example.hpp"
#include "python/networks/tag_scheme.hpp"

namespace ssvm::python {

/// One example's scores as the caller has laid them out, or the derivatives by those. All but `unary` may be null.
struct GivenTables {
  Slice<double> unary, pairs, start, end;
};

/// The same for a whole batch.
class BatchTables {
 public:
  explicit BatchTables(const py::tuple& tables)
      : unary_(tables[0]), pairs_(tables[1]), start_(tables[2]), end_(tables[3]) {}

  std::size_t size() const { return unary_.size(); }
  GivenTables operator[](std::size_t e) const { return {unary_[e], pairs_[e], start_[e], end_[e]}; }
  py::tuple zeros() const {
    return py::make_tuple(unary_.zeros(size()), pairs_.zeros(size()), start_.zeros(size()), end_.zeros(size()));
  }
  py::object zeros_like_unary() const { return unary_.zeros(size()); }

 private:
  PerExample<double> unary_, pairs_, start_, end_;
};

struct GivenExample {
  std::size_t known_parts() const { return truth.size() - std::ranges::count(truth, SSVM_UNKNOWN); }
  bool shares_pairs() const { return tables.pairs.shape.size() < 3; }

  std::size_t number;
  GivenTables tables;
  std::size_t states = 0;
  std::vector<std::uint32_t> positions = {};  // the rows that are no padding; each is a part
  std::vector<Edge> edges = {};               // between parts
  std::vector<std::size_t> pair_tables = {};  // of each of those, among the caller's
  std::vector<std::int32_t> truth = {};       // of each part, if there is one
};

/// Made from a Batch of ssvm/_batch.py, which has seen to the types and to the number of examples.
class Batch {
 public:
  explicit Batch(const py::object& given);

  bool has_trees() const { return structure == "dependency-tree" || structure == "projective-tree"; }

  std::string structure;
  BatchTables tables;
  const TagScheme* scheme;  // or null
  std::vector<GivenExample> examples;

 private:
  void require_shape(const GivenExample& example) const;
  void keep_positions(GivenExample& example, const Slice<std::int64_t>& length, const Slice<bool>& mask) const;
  void read_truth(GivenExample& example, const Slice<std::int64_t>& given) const;
  void cut_ignored_end(GivenExample& example) const;
  void join_parts(GivenExample& example, const Slice<std::int64_t>& edges) const;

  std::optional<std::int64_t> ignore_index_;
};

}  // namespace ssvm::python
