package hivewire

import (
	"strconv"

	hive "github.com/beltran/gohive/hive_metastore"

	"tarn/internal/catalog"
)

// EncodeStats returns one column's statistics as Thrift.
func EncodeStats(s catalog.ColumnStats) *hive.ColumnStatisticsObj {
	var data hive.ColumnStatisticsData
	switch s.Kind {
	case "boolean":
		data.BooleanStats = &hive.BooleanColumnStatsData{
			NumTrues: s.Trues, NumFalses: s.Falses, NumNulls: s.Nulls, BitVectors: s.Sketch,
		}
	case "long":
		data.LongStats = &hive.LongColumnStatsData{
			LowValue: parseLong(s.Low), HighValue: parseLong(s.High),
			NumNulls: s.Nulls, NumDVs: s.Distinct, BitVectors: s.Sketch,
		}
	case "double":
		data.DoubleStats = &hive.DoubleColumnStatsData{
			LowValue: parseDouble(s.Low), HighValue: parseDouble(s.High),
			NumNulls: s.Nulls, NumDVs: s.Distinct, BitVectors: s.Sketch,
		}
	case "decimal":
		data.DecimalStats = &hive.DecimalColumnStatsData{
			LowValue: parseDecimal(s.Low), HighValue: parseDecimal(s.High),
			NumNulls: s.Nulls, NumDVs: s.Distinct, BitVectors: s.Sketch,
		}
	case "date":
		data.DateStats = &hive.DateColumnStatsData{
			LowValue: parseDate(s.Low), HighValue: parseDate(s.High),
			NumNulls: s.Nulls, NumDVs: s.Distinct, BitVectors: s.Sketch,
		}
	case "timestamp":
		data.TimestampStats = &hive.TimestampColumnStatsData{
			LowValue: parseTimestamp(s.Low), HighValue: parseTimestamp(s.High),
			NumNulls: s.Nulls, NumDVs: s.Distinct, BitVectors: s.Sketch,
		}
	case "string":
		data.StringStats = &hive.StringColumnStatsData{
			MaxColLen: s.MaxLength, AvgColLen: s.AvgLength, NumNulls: s.Nulls, NumDVs: s.Distinct, BitVectors: s.Sketch,
		}
	default:
		data.BinaryStats = &hive.BinaryColumnStatsData{
			MaxColLen: s.MaxLength, AvgColLen: s.AvgLength, NumNulls: s.Nulls, BitVectors: s.Sketch,
		}
	}
	return &hive.ColumnStatisticsObj{ColName: s.Column, ColType: s.Type, StatsData: &data}
}

// DecodeStats is the inverse of EncodeStats. It fails with catalog.ErrInvalid if obj holds no figures.
func DecodeStats(obj *hive.ColumnStatisticsObj) (catalog.ColumnStats, error) {
	s := catalog.ColumnStats{Column: obj.ColName, Type: obj.ColType}
	switch data := obj.StatsData; {
	case data == nil || data.CountSetFieldsColumnStatisticsData() != 1:
		return s, catalog.Errorf(catalog.ErrInvalid, "the statistics of column %s are of no known kind", obj.ColName)
	case data.BooleanStats != nil:
		d := data.BooleanStats
		s.Kind, s.Nulls, s.Sketch = "boolean", d.NumNulls, d.BitVectors
		s.Trues, s.Falses = d.NumTrues, d.NumFalses
	case data.LongStats != nil:
		d := data.LongStats
		s.Kind, s.Nulls, s.Distinct, s.Sketch = "long", d.NumNulls, d.NumDVs, d.BitVectors
		s.Low, s.High = formatLong(d.LowValue), formatLong(d.HighValue)
	case data.DoubleStats != nil:
		d := data.DoubleStats
		s.Kind, s.Nulls, s.Distinct, s.Sketch = "double", d.NumNulls, d.NumDVs, d.BitVectors
		s.Low, s.High = formatDouble(d.LowValue), formatDouble(d.HighValue)
	case data.DecimalStats != nil:
		d := data.DecimalStats
		s.Kind, s.Nulls, s.Distinct, s.Sketch = "decimal", d.NumNulls, d.NumDVs, d.BitVectors
		s.Low, s.High = formatDecimal(d.LowValue), formatDecimal(d.HighValue)
	case data.DateStats != nil:
		d := data.DateStats
		s.Kind, s.Nulls, s.Distinct, s.Sketch = "date", d.NumNulls, d.NumDVs, d.BitVectors
		s.Low, s.High = formatDate(d.LowValue), formatDate(d.HighValue)
	case data.TimestampStats != nil:
		d := data.TimestampStats
		s.Kind, s.Nulls, s.Distinct, s.Sketch = "timestamp", d.NumNulls, d.NumDVs, d.BitVectors
		s.Low, s.High = formatTimestamp(d.LowValue), formatTimestamp(d.HighValue)
	case data.StringStats != nil:
		d := data.StringStats
		s.Kind, s.Nulls, s.Distinct, s.Sketch = "string", d.NumNulls, d.NumDVs, d.BitVectors
		s.MaxLength, s.AvgLength = d.MaxColLen, d.AvgColLen
	default:
		d := data.BinaryStats
		s.Kind, s.Nulls, s.Sketch = "binary", d.NumNulls, d.BitVectors
		s.MaxLength, s.AvgLength = d.MaxColLen, d.AvgColLen
	}
	return s, nil
}

// An unknown bound is nil in Thrift, and "" in the catalog.

func parseLong(text string) *int64 {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return &n
	}
	return nil
}

func formatLong(n *int64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(*n, 10)
}

func parseDouble(text string) *float64 {
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return &f
	}
	return nil
}

func formatDouble(f *float64) string {
	if f == nil {
		return ""
	}
	return strconv.FormatFloat(*f, 'g', -1, 64)
}

func parseDate(text string) *hive.Date {
	if days := parseLong(text); days != nil {
		return &hive.Date{DaysSinceEpoch: *days}
	}
	return nil
}

func formatDate(d *hive.Date) string {
	if d == nil {
		return ""
	}
	return formatLong(&d.DaysSinceEpoch)
}

func parseTimestamp(text string) *hive.Timestamp {
	if seconds := parseLong(text); seconds != nil {
		return &hive.Timestamp{SecondsSinceEpoch: *seconds}
	}
	return nil
}

func formatTimestamp(t *hive.Timestamp) string {
	if t == nil {
		return ""
	}
	return formatLong(&t.SecondsSinceEpoch)
}

func parseDecimal(text string) *hive.Decimal {
	if d, ok := catalog.ParseDecimal(text); ok {
		return &hive.Decimal{Unscaled: d.Unscaled, Scale: int16(d.Scale)}
	}
	return nil
}

func formatDecimal(d *hive.Decimal) string {
	if d == nil {
		return ""
	}
	return catalog.Decimal{Unscaled: d.Unscaled, Scale: int(d.Scale)}.String()
}
