<tool id="cavscan_index" name="cavscan index" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>embed proteins once, for many searches</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0227"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        ln -s '$proteins' proteins &&
        cavscan index proteins --out proteins.cavi
        #if $dictionary
            --dictionary '$dictionary'
        #end if
        @READING@
        @MODEL@
    ]]></command>
    <inputs>
        <param name="proteins" type="data" format="fasta,fasta.gz" label="Proteins"/>
        <expand macro="needed_model" help="Keep esm2_t12_35M, unless the index is for a dictionary of another model."/>
        <param argument="--dictionary" type="data" format="safetensors" optional="true" label="A dictionary of another model or layer" help="The index then serves the dictionaries that were trained as this one was."/>
        <expand macro="reading"/>
    </inputs>
    <outputs>
        <data name="index" format="binary" from_work_dir="proteins.cavi" label="${tool.name} on ${on_string}"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="proteins" value="proteins.faa.gz" ftype="fasta.gz"/>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <output name="index" ftype="binary">
                <assert_contents>
                    <has_size min="55000" max="57000"/>
                </assert_contents>
            </output>
            <assert_stderr>
                <has_text text="6 proteins, 1,563 residues"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Runs the language model over proteins once, and saves them with their features as an *index*, a binary file of about 34
bytes a residue. Give the index to **cavscan search** or **cavscan scan** in place of the FASTA file, and they skip the
model, which is nearly all of their work.
    ]]></help>
    <expand macro="citations"/>
</tool>
