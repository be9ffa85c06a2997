"""Foundry's transforms API."""

TABLE = """
[FoundryInput]
asDataFrame() FoundryDataFrame = this.as_dataframe()
asFiles() FoundryFiles = this.as_files()

[FoundryDataFrame]
read() Dataset<Row> = this.read()
readForRange(ReadRange) Dataset<Row> = this.read_for_range(a)
modificationType() DataFrameModificationType = this.modification_type()

[FoundryFiles]
modificationType() FilesModificationType = this.modification_type()
getFileSystem() ReadOnlyLogicalFileSystem = this.get_file_system()
getFileSystem(ReadRange) ReadOnlyLogicalFileSystem = this.get_file_system(a)

[ReadOnlyLogicalFileSystem]
listAllFiles() List<Path> = this.list_all_files()
readFrom(Path, Function<InputStream,R>) R = this.read_from(a, b)
filesAsDataset() Dataset<PortableFile> = this.files_as_dataset()

[PortableFile]
getLogicalPath() Path = this.get_logical_path()
processWithThenClose(Function<InputStream,R>) R = this.process_with_then_close(a)
convertToIterator(Function<InputStream,R>) R = this.convert_to_iterator(a)

[FoundryOutput]
getDataFrameWriter(Dataset) DataFrameWriter = this.get_dataframe_writer(a)
getFileSystem() WriteOnlyLogicalFileSystem = this.get_file_system(WriteMode.SNAPSHOT)
getFileSystem(WriteMode) WriteOnlyLogicalFileSystem = this.get_file_system(a)

[DataFrameWriter]
setFormatSettings(DatasetFormatSettings) DataFrameWriter = this.set_format_settings(a)
write() void = this.write(WriteMode.SNAPSHOT)
write(WriteMode) void = this.write(a)

[WriteOnlyLogicalFileSystem]
writeTo(Path, Consumer<OutputStream>) void = this.write_to(a, b)

[Paths]
::get(String) Path = a
::get(String...) Path = "/".join([*rest])

[Path]
getFileName() Path = posixpath.basename(this)

[TransformContext]
sparkSession() SparkSession = this.spark_session()
parameters() Map<String,Object> = this.parameters()

[ReadRange]
::UNPROCESSED|PROCESSED|ENTIRE_VIEW ReadRange = ReadRange.NAME

[WriteMode]
::SNAPSHOT|UPDATE WriteMode = WriteMode.NAME

[DataFrameModificationType]
::UNCHANGED|APPENDED|UPDATED|NEW_VIEW DataFrameModificationType = ModificationType.NAME

[FilesModificationType]
::UNCHANGED|APPENDED|UPDATED|NEW_VIEW FilesModificationType = ModificationType.NAME

[IncrementalOptions]
::IGNORE_INCREMENTAL_DELETES|USE_SCHEMA_MODIFICATION_TYPE IncrementalOptions = IncrementalOptions.NAME

[DatasetFormatSettings]
::builder() DatasetFormatSettings.Builder = DatasetFormatSettings.builder()

[DatasetFormatSettings.Builder]
format(String) DatasetFormatSettings.Builder = this.format(a)
addPartitionColumns(String...) DatasetFormatSettings.Builder = this.add_partition_columns(*rest)
numBuckets(int) DatasetFormatSettings.Builder = this.num_buckets(a)
addBucketColumns(String...) DatasetFormatSettings.Builder = this.add_bucket_columns(*rest)
addSortColumns(String...) DatasetFormatSettings.Builder = this.add_sort_columns(*rest)
build() DatasetFormatSettings = this.build()

[Pipeline]
register(Transform) void = this.register(a)
autoBindFromPackage(String) void = this.auto_bind_from_package(a)

[LowLevelTransform.Builder]
putParameterToOutputAlias(String, String) LowLevelTransform.Builder = this.put_parameter_to_output_alias(a, b)
ignoreIncrementalDeletes(boolean) LowLevelTransform.Builder = this.ignore_incremental_deletes(a)
useSchemaModificationType(boolean) LowLevelTransform.Builder = this.use_schema_modification_type(a)

[HighLevelTransform.Builder]
returnedAlias(String) HighLevelTransform.Builder = this.returned_alias(a)
""" + "".join(
    f"""
[{level}]
::builder() {level}.Builder = {level}.builder()

[{level}.Builder]
computeFunctionInstance(any) {level}.Builder = this.compute_function_instance(a)
putParameterToInputAlias(String, String) {level}.Builder = this.put_parameter_to_input_alias(a, b)
transformProfiles(String...) {level}.Builder = this.transform_profiles([*rest])
transformProfiles(items<String>) {level}.Builder = this.transform_profiles(list(a))
build() {level} = this.build()
"""
    for level in ("LowLevelTransform", "HighLevelTransform")
)
