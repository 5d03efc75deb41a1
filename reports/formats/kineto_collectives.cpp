#include "reports/formats/kineto_collectives.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "reports/model/append.hpp"
#include "reports/model/check.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

/// PyTorch's names vary, as in "all_gather", "_allgather_base" and "allgather_into_tensor_coalesced".
std::optional<CollectiveKind> torch_collective_kind(std::string name) {
  using enum CollectiveKind;
  std::erase(name, '_');
  for (const CollectiveKind kind :
       {all_reduce, all_gather, reduce_scatter, all_to_all, broadcast, reduce, gather, scatter, barrier}) {
    std::string word(name_of(kind));
    std::erase(word, '_');
    if (name.starts_with(word)) return kind;
  }
  return std::nullopt;
}

std::optional<std::int64_t> torch_type_bytes(std::string_view type) {
  static constexpr auto kSizes = std::to_array<std::pair<std::string_view, std::int64_t>>({{"Byte", 1},
                                                                                           {"Char", 1},
                                                                                           {"Bool", 1},
                                                                                           {"Short", 2},
                                                                                           {"UInt16", 2},
                                                                                           {"Half", 2},
                                                                                           {"BFloat16", 2},
                                                                                           {"Int", 4},
                                                                                           {"UInt32", 4},
                                                                                           {"Float", 4},
                                                                                           {"ComplexHalf", 4},
                                                                                           {"Long", 8},
                                                                                           {"UInt64", 8},
                                                                                           {"Double", 8},
                                                                                           {"ComplexFloat", 8},
                                                                                           {"ComplexDouble", 16}});
  if (type.starts_with("Float8_")) return 1;
  for (const auto& [word, size] : kSizes) {
    if (word == type) return size;
  }
  return std::nullopt;
}

std::int64_t torch_message_bytes(const KinetoCollective& collective, CollectiveKind kind, std::int64_t ranks) {
  const std::optional<std::int64_t> size = torch_type_bytes(collective.type);
  std::int64_t elements = collective.elements_in.value_or(kNone);
  if (has_parts(kind) && kind != CollectiveKind::all_to_all)
    elements = std::max(elements, collective.elements_out.value_or(kNone));
  if (!size || elements < 0 || elements > kMaxTimeNs / *size || kind == CollectiveKind::barrier) return kNone;
  if (!has_parts(kind)) return elements * *size;
  return ranks == kNone ? kNone : elements * *size / ranks;
}

std::int64_t none_unless_between(std::optional<std::int64_t> value, std::int64_t low, std::int64_t high) {
  return value && *value >= low && *value <= high ? *value : kNone;
}

}  // namespace

void read_collective_argument(const JsonToken& member, std::optional<KinetoCollective>& collective) {
  const auto own = [&]() -> KinetoCollective& { return collective ? *collective : collective.emplace(); };
  const std::string_view key = member.key;
  if (key == "In msg nelems") own().elements_in = kineto_number(member);
  if (key == "Out msg nelems") own().elements_out = kineto_number(member);
  if (key == "Group size") own().ranks = kineto_number(member);
  if (key == "Seq") own().sequence = kineto_number(member);
  if (member.type != JsonType::string && member.type != JsonType::number) return;
  if (key == "Collective name") own().name = member.text;
  if (key == "dtype") own().type = member.text;
  if (key == "Process Group Name" || (key == "Process Group ID" && own().group.empty())) own().group = member.text;
  if (key == "Process Group Ranks") own().members = member.text;
}

std::optional<KinetoCollectives::Described> KinetoCollectives::describe(const KinetoEvent& event) {
  // A start of 0 stands for a time that CUPTI could not take.
  if (!event.arguments.collective || event.start_ns.value_or(0) == 0 || event.duration_ns < 0) return std::nullopt;
  const KinetoCollective& collective = *event.arguments.collective;
  const std::optional<CollectiveKind> kind = torch_collective_kind(collective.name);
  const bool has_members = !collective.members.empty() && collective.members != "[]";
  if (!kind || (collective.group.empty() && !has_members)) return std::nullopt;
  const std::int64_t ranks = none_unless_between(collective.ranks, 1, INT32_MAX);
  return Described{event.arguments.external_id,
                   {.start_ns = event.start_ns.value_or(0),
                    .process = 0,
                    .group = trace_.name(collective.group),
                    .members = has_members ? trace_.name(collective.members) : kNone,
                    .kind = *kind,
                    .sequence = none_unless_between(collective.sequence, 0, INT32_MAX),
                    .bytes = torch_message_bytes(collective, *kind, ranks),
                    .ranks = static_cast<std::int32_t>(ranks)}};
}

void KinetoCollectives::add_call(const KinetoEvent& event) {
  if (const auto call = describe(event)) calls_.push_back(*call);
}

void KinetoCollectives::add_kernel(const KinetoEvent& event, Index stream) {
  auto kernel = describe(event);
  if (!kernel) return;
  kernel->row.duration_ns = event.duration_ns.value_or(0);
  kernel->row.stream = stream;
  // Any other kernel that the operator launches has the same arguments.
  if (is_communication(Work{.name = event.name})) kernels_.push_back(*kernel);
}

void KinetoCollectives::note_span(const KinetoEvent& event) {
  if (!event.start_ns || !event.duration_ns) return;
  const Ns end = *event.start_ns + *event.duration_ns;
  span_end_ = std::max(span_end_.value_or(end), end);
}

void KinetoCollectives::add_rows() {
  std::map<std::int64_t, Described*> call_with_id;
  for (Described& call : calls_) {
    if (call.external_id) call_with_id[*call.external_id] = &call;
  }
  std::set<std::tuple<Index, Index, std::int64_t>> added;
  Collectives& table = trace_.run().timeline.collectives;
  for (auto& [id, row] : kernels_) {
    const auto call = id ? value_at(call_with_id, *id) : std::nullopt;
    if (call && row.sequence == kNone) row.sequence = (*call)->row.sequence;
    added.emplace(row.group, row.members, row.sequence);
    table.add(row);
  }
  // Without a kernel, a call says only how far its rank has come.
  for (const auto& [id, row] : calls_) {
    if (row.sequence != kNone && added.emplace(row.group, row.members, row.sequence).second) table.add(row);
  }
}

void KinetoCollectives::add_trace_end(Run& run, Ns origin) const {
  if (run.timeline.collectives.size() == 0) return;
  // The GPU's last work may outlast the profiler's span, in which the host's calls are noted.
  const bool has_span = span_end_ && *span_end_ > origin && *span_end_ - kMaxTimeNs <= origin;
  run.timeline.trace_ends.add({has_span ? *span_end_ - origin : end_of(run), 0, run.complete()});
}

}  // namespace gpuwork
