<tool id="cavscan_index" name="cavscan index" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>embed proteins once, for many searches</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0227"/>
    <expand macro="requirements">
        <expand macro="pyrodigal"/>
    </expand>
    <command detect_errors="exit_code"><![CDATA[
        ln -s '$proteins' proteins &&
        cavscan index proteins --out proteins.cavi
        #if $dictionary
            --dictionary '$dictionary'
        #end if
        @READING@
        @DNA@
        @MODEL@
        ## The last --model counts.
        $for_scans
    ]]></command>
    <inputs>
        <param name="proteins" type="data" format="fasta,fasta.gz,genbank,genbank.gz,embl" label="Proteins or DNA"/>
        <expand macro="dna"/>
        <expand macro="needed_model" help="Keep esm2_t12_35M for searches. With a dictionary below, choose the model that it was trained with."/>
        <param name="for_scans" type="boolean" truevalue="--model small" falsevalue="" label="Use the built-in encoder in place of that model" help="For scans with the built-in families, or with dictionaries that were trained without a model. Searches of such an index find fewer remote relatives."/>
        <param argument="--dictionary" type="data" format="safetensors" optional="true" label="A dictionary of another model or layer" help="The index then serves the dictionaries that were trained as this one was."/>
        <expand macro="reading"/>
    </inputs>
    <outputs>
        <data name="index" format="binary" from_work_dir="proteins.cavi" label="${tool.name} on ${on_string}"/>
        <expand macro="saved_from_dna"/>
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
        <!-- The CDS features of a GenBank file -->
        <test expect_num_outputs="1">
            <param name="proteins" value="assembly-a.gbk" ftype="genbank"/>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <param name="for_scans" value="true"/>
            <assert_stderr>
                <has_text text="4 proteins, 937 residues"/>
            </assert_stderr>
        </test>
        <!-- The built-in encoder -->
        <test expect_num_outputs="1">
            <param name="proteins" value="vav.faa" ftype="fasta"/>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <param name="for_scans" value="true"/>
            <assert_command>
                <has_text text="--model small"/>
            </assert_command>
            <assert_stderr>
                <has_text text="1 protein, 793 residues"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Runs the language model over proteins once, and saves them with their features as an *index*, a binary file of about 34
bytes a residue. Give the index to **cavscan search** or **cavscan discover** in place of the FASTA file, and they skip
that step, which is nearly all of a search's work.

**cavscan scan** reads an index too, but saves time only if the index has the encoder of its dictionary. For the built-in
families, that is the built-in encoder.
    ]]></help>
    <expand macro="citations"/>
</tool>
