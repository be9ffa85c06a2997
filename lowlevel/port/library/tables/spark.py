"""The members of Spark whose name, argument order or form differs in PySpark. The rest need no row."""

TABLE = """
[Column]
::new(String) Column = F.col(a)
equalTo|$eq$eq$eq(literal) Column = this == a
notEqual|$eq$bang$eq(literal) Column = this != a
gt|$greater(literal) Column = this > a
geq|$greater$eq(literal) Column = this >= a
lt|$less(literal) Column = this < a
leq|$less$eq(literal) Column = this <= a
eqNullSafe|$less$eq$greater(literal) Column = this.eqNullSafe(a)
and|$amp$amp(literal) Column = this & a
or|$bar$bar(literal) Column = this | a
plus|$plus(literal) Column = this + a
minus|$minus(literal) Column = this - a
multiply|$times(literal) Column = this * a
divide|$div(literal) Column = this / a
mod|$percent(literal) Column = this % a
unary_$bang() Column = ~this
unary_$minus() Column = -this
as|name(String) Column = this.alias(a)
as(items<String>) Column = this.alias(*a)
apply|getItem(any) Column = this[a]
isInCollection(items<any>) Column = this.isin(*a)
over() Column = this.over(Window.partitionBy())

[functions]
::not(Column) Column = ~a
::negate(Column) Column = -a
::column(String) Column = F.col(a)
::map(Column...) Column = F.create_map(*rest)
::lag(any, int, any) Column = F.lag(a, b, c)
::lead(any, int, any) Column = F.lead(a, b, c)
::make_timestamp(Column, Column) Column = F.make_timestamp(date=a, time=b)
::make_timestamp_ntz(Column, Column) Column = F.make_timestamp_ntz(date=a, time=b)
::try_make_timestamp(Column, Column) Column = F.try_make_timestamp(date=a, time=b)
::try_make_timestamp_ntz(Column, Column) Column = F.try_make_timestamp_ntz(date=a, time=b)
::make_timestamp(Column, Column, Column) Column = F.make_timestamp(date=a, time=b, timezone=c)
::try_make_timestamp(Column, Column, Column) Column = F.try_make_timestamp(date=a, time=b, timezone=c)
::broadcast(Dataset<T>) Dataset<T> = F.broadcast(a)
::round(Column) Column = F.round(a, 0)
::bround(Column) Column = F.bround(a, 0)

[UserDefinedFunction]
asNondeterministic() UserDefinedFunction = this.nondeterministic()

[Dataset]
as|alias(String) Dataset<E> = this.alias(a)
as(Encoder<T>) Dataset<T> = this
toDF() Dataset<Row> = this
except(Dataset) Dataset<E> = this.subtract(a)
dropDuplicates() Dataset<E> = this.dropDuplicates()
dropDuplicates(items<String>) Dataset<E> = this.dropDuplicates(list(a))
dropDuplicates(String, String...) Dataset<E> = this.dropDuplicates([a, *rest])
join(Dataset) Dataset<Row> = this.crossJoin(a)
sqlContext() SparkSession = this.sparkSession
na() DataFrameNaFunctions = this.na
stat() DataFrameStatFunctions = this.stat
toJSON() Dataset<String> = this.select(F.to_json(F.struct("*")).alias("value"))
dtypes() Tuple2<String,String>[] = java.dtypes(this)
show(boolean) void = this.show(truncate=a)
show(int, boolean) void = this.show(a, truncate=b)
sample(double, long) Dataset<E> = this.sample(fraction=a, seed=b)

[KeyValueGroupedDataset]
count() Dataset<Tuple2> = this.count()

[JavaRDD]
getNumPartitions() int = this.getNumPartitions()
count() long = this.count()
isEmpty() boolean = this.isEmpty()
collect() List<E> = this.collect()
rdd|toJavaRDD() JavaRDD<E> = this
map(Function<E,R>) JavaRDD<R> = this.map(a)
filter(Predicate<E>) JavaRDD<E> = this.filter(a)

[DataFrameReader]
option(String, text) DataFrameReader = this.option(a, b)
options(Map) DataFrameReader = this.options(**a)
schema(any) DataFrameReader = this.schema(a)

[TaskContext]
::get() TaskContext? = TaskContext.get()
::getPartitionId() int = TaskContext.get().partitionId()
partitionId() int = this.partitionId()

[DataFrameStatFunctions]
approxQuantile(String, double[], double) double[] = this.approxQuantile(a, b, c)
corr(String, String) double = this.corr(a, b)
crosstab(String, String) Dataset<Row> = this.crosstab(a, b)
cov(String, String) double = this.cov(a, b)

[DataFrameNaFunctions]
drop() Dataset<Row> = this.drop()
drop(String) Dataset<Row> = this.drop(how=a)
drop(int) Dataset<Row> = this.drop(thresh=a)
drop(items<String>) Dataset<Row> = this.drop(subset=a)
drop(String, items<String>) Dataset<Row> = this.drop(how=a, subset=b)
drop(int, items<String>) Dataset<Row> = this.drop(thresh=a, subset=b)
fill(any) Dataset<Row> = this.fill(a)
fill(any, items<String>) Dataset<Row> = this.fill(a, subset=b)
replace(String, Map) Dataset<Row> = this.replace(b, subset=None if a == "*" else a)
replace(items<String>, Map) Dataset<Row> = this.replace(b, subset=a)

[SparkSession]
::active() SparkSession = SparkSession.active()
::builder() SparkSession.Builder = None
sqlContext|sparkSession() SparkSession = this
udf() UDFRegistration = this.udf
sql(String) Dataset<Row> = this.sql(a)
table(String) Dataset<Row> = this.table(a)
createDataFrame(List<Row>, StructType) Dataset<Row> = this.createDataFrame(a, b)
createDataFrame(JavaRDD<Row>, StructType) Dataset<Row> = this.createDataFrame(a, b)
read() DataFrameReader = this.read
sparkContext() SparkContext = this.sparkContext
emptyDataFrame() Dataset<Row> = this.createDataFrame([], T.StructType())
range(number...) Dataset<Long> = this.range(*rest)
conf() RuntimeConfig = this.conf

[SparkSession.Builder]
appName|master(String) SparkSession.Builder = this
getOrCreate() SparkSession = SparkSession.active()

[JavaSparkContext]
::new|fromSparkContext(SparkContext) JavaSparkContext = a
broadcast(T) Broadcast<T> = this.broadcast(a)
parallelize(List<T>) JavaRDD<T> = this.parallelize(a)
emptyRDD() JavaRDD<Row> = this.emptyRDD()

[Broadcast]
value|getValue() E = this.value

[RuntimeConfig]
set(String, text) void = this.set(a, b)
get(String...) String = this.get(*rest)

[Encoders RowEncoder]
::row|apply|encoderFor(StructType) Encoder<Row> = a
::STRING() Encoder<String> = T.StringType()
::INT() Encoder<Integer> = T.IntegerType()
::LONG() Encoder<Long> = T.LongType()
::DOUBLE() Encoder<Double> = T.DoubleType()
::BOOLEAN() Encoder<Boolean> = T.BooleanType()
::FLOAT() Encoder<Float> = T.FloatType()
::DATE() Encoder<Date> = T.DateType()
::TIMESTAMP() Encoder<Timestamp> = T.TimestampType()

[RowFactory]
::create(any...) Row = Row(*rest)

[GenericRow]
::new(any) Row = Row(*a)

[GenericRowWithSchema]
::new(any, StructType) Row = Row(*b.fieldNames())(*a)
::new(any, RowSchema) Row = Row(*b)(*a)

[RowSchema]
fieldNames|names() String[] = list(this)
fieldIndex(String) int = this.index(a)
size|length() int = len(this)

[Row]
schema() RowSchema = this.__fields__
toSeq() Seq<Object>! = list(this)
getString(int) String? = this[a]
getBoolean(int) boolean = java.require(this[a])
getShort(int) short = java.require(this[a])
getInt(int) int = java.require(this[a])
getLong(int) long = java.require(this[a])
getFloat(int) float = java.require(this[a])
getDouble(int) double = java.require(this[a])
getDecimal(int) BigDecimal? = this[a]
getDate(int) Date?! = this[a]
getTimestamp(int) Timestamp?! = this[a]
getStruct(int) Row? = this[a]
getList(int) List<T>? = this[a]
getSeq(int) Seq<T>? = this[a]
getJavaMap(int) Map<K,T>~? = this[a]
mkString(String) String = a.join(map(java.to_string, this)) ## cell_text
isNullAt(int) boolean = this[a] is None
anyNull() boolean = None in tuple(this)
fieldIndex(String) int = this.__fields__.index(a)
size|length() int = len(this)

[DataTypes]
::StringType|BooleanType|BinaryType|DateType|TimestampType|TimestampNTZType|NullType DataType = T.NAME()
::ByteType|ShortType|IntegerType|LongType|FloatType|DoubleType DataType = T.NAME()
::createDecimalType() DecimalType = T.DecimalType(10, 0)
::createDecimalType(int, int) DecimalType = T.DecimalType(a, b)
::createArrayType(DataType) ArrayType = T.ArrayType(a)
::createArrayType(DataType, boolean) ArrayType = T.ArrayType(a, containsNull=b)
::createMapType(DataType, DataType) MapType = T.MapType(a, b)
::createMapType(DataType, DataType, boolean) MapType = T.MapType(a, b, valueContainsNull=c)
::createStructField(String, DataType, boolean) StructField = T.StructField(a, b, nullable=c)
::createStructType(items<StructField>) StructType = T.StructType(list(a))

[DataType]
typeName() String = java.type_name(this)
simpleString|catalogString() String = this.simpleString()
sameType(DataType) boolean = this.simpleString().lower() == a.simpleString().lower()

[MapType]
keyType() DataType = this.keyType
valueType() DataType = this.valueType

[DecimalType]
::new() DecimalType = T.DecimalType()
::new(int) DecimalType = T.DecimalType(a)
::apply(int, int) DecimalType = T.DecimalType(a, b)
::new(int, int) DecimalType = T.DecimalType(a, b)
precision() int = this.precision
scale() int = this.scale

[ArrayType]
::new(DataType, boolean) ArrayType = T.ArrayType(a, containsNull=b)
elementType() DataType = this.elementType

[StringType BooleanType BinaryType DateType TimestampType ByteType ShortType IntegerType LongType FloatType DoubleType]
::new() DataType = T.OWNER()

[Metadata]
::empty() Metadata = None

[StructField]
::new|apply(String, DataType, boolean, Metadata) StructField = T.StructField(a, b, nullable=c)
name() String = this.name
dataType() DataType = this.dataType
nullable() boolean = this.nullable

[StructType]
::new() StructType = T.StructType()
::new(items<StructField>) StructType = T.StructType(list(a))
::fromDDL(String) StructType = T.StructType.fromDDL(a)
fields() StructField[] = this.fields
fieldNames|names() String[] = this.fieldNames()
fieldIndex(String) int = this.fieldNames().index(a)
apply(any) StructField = this[a]
size|length() int = len(this)

[StorageLevel]
::MEMORY_ONLY() StorageLevel = StorageLevel.MEMORY_ONLY
::MEMORY_AND_DISK() StorageLevel = StorageLevel.MEMORY_AND_DISK
::DISK_ONLY() StorageLevel = StorageLevel.DISK_ONLY

[JavaConverters JavaConversions CollectionConverters]
::asScalaBuffer|asScalaIterator|collectionAsScalaIterable|iterableAsScalaIterable|asScala(items<T>) Seq<T> = list(a)
::asScalaBufferConverter|asScalaIteratorConverter|collectionAsScalaIterableConverter(items<T>) Seq<T> = list(a)
::iterableAsScalaIterableConverter|ListHasAsScala|IterableHasAsScala|CollectionHasAsScala(items<T>) Seq<T> = list(a)
::seqAsJavaList|seqAsJavaListConverter|asJava|asJavaCollection|asJavaIterable(Seq<T>) List<T> = a

[Predef]
::wrapRefArray(T[]) Seq<T> = a

[Seq]
asScala|toSeq|toList|seq|toIndexedSeq() Seq<E> = this
head() E? = java.end_of(this, 0)
mkString(String) String = a.join(map(java.to_string, this))
apply(index) E? = this[a]
size|length() int = len(this)
isEmpty() boolean = not this
nonEmpty() boolean = len(this) > 0
contains(E) boolean = a in this

[List]
asJava() List<E> = this
"""
