// What timeline_data.cpp writes. In a column, -1 is a value that is not known.
interface Stretch {
  start: number;
  end: number;
}

interface PackedColumn {
  length: number;
  differences: boolean;
  first: number;
  least: number;
  packed: string;
}

interface WorkData {
  name: string;
  label: string;
  tone: string;
  in_graph: boolean;
  source: string | null;
  destination: string | null;
  grid?: number[];
  block?: number[];
  registers?: number | null;
  shared_bytes?: number | null;
  local_bytes?: number | null;
}

interface FrameData {
  file: string;
  line: number;
  name: string;
  own: boolean;
  whole_function: boolean;
}

interface GaugeData {
  name: string;
  unit: string;
  time_ns: PackedColumn;
  value: PackedColumn;
}

type TableName = "operations" | "calls" | "ranges" | "host_samples" | "overheads";
type PackedTable<Own extends string> = Record<"start_ns" | "duration_ns" | "track" | Own, PackedColumn>;

interface TimelineData {
  names: string[];
  works: WorkData[];
  frames: FrameData[];
  /** `cut` is 1 where frames between a stack's last one and its parent are left out. */
  stacks: Record<"frame" | "parent" | "cut" | "own_frame", PackedColumn>;
  groups: {
    name: string;
    is_device: boolean;
    untraced: [start: number, end: number][];
    lanes: { name: string; table: TableName; tracks: number }[];
    gauges: GaugeData[];
  }[];
  operations: PackedTable<"work" | "bytes" | "call" | "range" | "stack">;
  calls: PackedTable<"name" | "result" | "stack">;
  ranges: PackedTable<"name" | "domain">;
  host_samples: PackedTable<"name" | "stack">;
  overheads: PackedTable<"name">;
  /** Of the calls in which the host waits. */
  waiting_names: number[];
}
