#include "readers/edges.hpp"

#include <charconv>
#include <unordered_map>

#include "readers/svmlight.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

struct ListedEdge {
  ssvm_edge ends;
  std::vector<Feature> row;
};

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

std::uint32_t node_named(std::string_view word, std::size_t nodes) {
  std::uint32_t node = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), node);
  if (error != std::errc() || end != word.data() + word.size())
    refuse("expected QID FROM TO, with whole numbers for the nodes");
  if (node >= nodes) refuse("there is no node {}: the example has the nodes 0 to {}", node, nodes - 1);
  return node;
}

}  // namespace

void read_edges(TextFile& file, Dataset& data) {
  std::unordered_map<std::string_view, std::size_t> example_of;
  for (const std::string& name : data.example_names) example_of.emplace(name, example_of.size());
  std::vector<std::vector<ListedEdge>> listed(data.size());
  const std::string text = file.rest();
  std::size_t number = 1;
  try {
    for (std::string_view rest = text; !rest.empty(); ++number) {
      std::string_view line = take_line(rest);
      line = trim(line.substr(0, line.find('#')));
      if (line.empty()) continue;
      if (line.starts_with("qid:")) line.remove_prefix(4);
      const std::string_view qid = take_word(line);
      if (!example_of.contains(qid)) refuse("{} has no example with the qid {}", data.source, cite(qid));
      const std::size_t e = example_of.at(qid);
      const std::size_t nodes = data.example_start[e + 1] - data.example_start[e];
      ListedEdge& edge = listed[e].emplace_back();
      edge.ends = {node_named(take_word(line), nodes), node_named(take_word(line), nodes)};
      if (edge.ends.from == edge.ends.to) refuse("the edge joins node {} to itself", edge.ends.to);
      parse_features(line, edge.row);
      if (edge.row.empty()) edge.row.push_back({constant_edge_feature, 1});
    }
  } catch (const InputError& cause) {
    refuse("{}:{}: {}", file.name(), number, cause.what());
  }
  RowCollector rows;
  data.edge_start = {0};
  for (const std::vector<ListedEdge>& edges : listed) {
    for (const ListedEdge& edge : edges) {
      data.edges.push_back(edge.ends);
      rows.add_sorted(edge.row);
    }
    data.edge_start.push_back(data.edges.size());
  }
  data.edge_rows = std::move(rows).finish();
  data.content_hash = hash(text, data.content_hash);
}

}  // namespace ssvm
