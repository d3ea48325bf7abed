<tool id="cavscan_discover" name="cavscan discover" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>find the regions that some proteins share</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0238"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        ln -s '$proteins' proteins &&
        #if $calls
            ln -s '$calls' calls &&
        #end if
        cavscan discover proteins
        --out '${name}.cavs'
        --name '$name'
        --min-proteins $min_proteins
        --evalue $evalue
        $uncalled
        #if $calls
            --calls calls
        #end if
        --summary found.summary
        #for $kind in $formats or []
            --$kind 'found.$kind'
        #end for
        @READING@
        @MODEL@ &&
        mv '${name}.cavs' found.dictionary
    ]]></command>
    <inputs>
        <param name="proteins" type="data" format="fasta,fasta.gz,binary" label="Proteins" help="FASTA, or an index from cavscan index. At most 10,000 proteins and 5,000,000 residues."/>
        <expand macro="needed_model" help="Keep esm2_t12_35M, for which the E-values are calibrated. An index of the packaged encoder needs none, and is used as it is."/>
        <param argument="--min-proteins" type="integer" value="3" min="2" label="Fewest proteins that share a motif" help="Near-identical proteins count once."/>
        <param argument="--evalue" type="float" value="0.05" label="Highest E-value of a motif">
            <expand macro="above_zero"/>
        </param>
        <param argument="--uncalled" type="boolean" truevalue="--uncalled" falsevalue="" label="Look only at what a scan leaves uncalled" help="This is how to find new families."/>
        <param argument="--calls" type="data" format="tabular,gff3,bed,txt" optional="true" label="What is known in these proteins" help="The calls of cavscan scan, HMMER or InterProScan. Without them, the proteins are scanned with the built-in dictionary."/>
        <param argument="--name" type="text" value="motif" optional="false" label="Name of the motifs" help="Each gets a number after it.">
            <validator type="regex" message="Use up to 60 letters, digits and underscores.">^[A-Za-z0-9_]{1,60}$</validator>
        </param>
        <param name="formats" type="select" multiple="true" optional="true" label="Outputs besides the dictionary and the table of motifs">
            <option value="report" selected="true">Report with each motif's logo and alignment</option>
            <option value="bed" selected="true">Instances as BED</option>
            <option value="gff3">Instances as GFF3</option>
            <option value="tsv">Instances as a table</option>
            <option value="a3m">Alignments as A3M</option>
            <option value="stockholm">Alignments as Stockholm</option>
        </param>
        <expand macro="reading"/>
    </inputs>
    <outputs>
        <data name="dictionary" format="safetensors" from_work_dir="found.dictionary" label="${tool.name} on ${on_string}: dictionary"/>
        <data name="summary" format="tabular" from_work_dir="found.summary" label="${tool.name} on ${on_string}: motifs"/>
        <data name="report" format="html" from_work_dir="found.report" label="${tool.name} on ${on_string}: report">
            <filter>formats and 'report' in formats</filter>
        </data>
        <data name="bed" format="bed" from_work_dir="found.bed" label="${tool.name} on ${on_string}: BED">
            <filter>formats and 'bed' in formats</filter>
        </data>
        <data name="gff3" format="gff3" from_work_dir="found.gff3" label="${tool.name} on ${on_string}: GFF3">
            <filter>formats and 'gff3' in formats</filter>
        </data>
        <data name="tsv" format="tabular" from_work_dir="found.tsv" label="${tool.name} on ${on_string}: instances">
            <filter>formats and 'tsv' in formats</filter>
        </data>
        <data name="a3m" format="a3m" from_work_dir="found.a3m" label="${tool.name} on ${on_string}: A3M">
            <filter>formats and 'a3m' in formats</filter>
        </data>
        <data name="stockholm" format="stockholm" from_work_dir="found.stockholm" label="${tool.name} on ${on_string}: Stockholm">
            <filter>formats and 'stockholm' in formats</filter>
        </data>
    </outputs>
    <tests>
        <!-- Eight proteins with an SH3 domain, and every output -->
        <test expect_num_outputs="8">
            <param name="proteins" value="sh3-proteins.faa" ftype="fasta"/>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <param name="name" value="shared"/>
            <param name="formats" value="report,bed,gff3,tsv,a3m,stockholm"/>
            <output name="dictionary" ftype="safetensors">
                <assert_contents>
                    <has_size min="10000"/>
                </assert_contents>
            </output>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="shared1\t[78]\t\d+\t.*SH3_1.*"/>
                </assert_contents>
            </output>
            <output name="bed" ftype="bed">
                <assert_contents>
                    <has_text text="shared1" min="7" max="12"/>
                </assert_contents>
            </output>
            <output name="report" ftype="html">
                <assert_contents>
                    <has_text text="The logo of shared1"/>
                </assert_contents>
            </output>
        </test>
        <!-- An index, in which nothing is shared outside the calls -->
        <test expect_num_outputs="4">
            <param name="proteins" value="format-1.cavi" ftype="binary"/>
            <param name="model" value="@DEFAULT_MODEL@"/>
            <param name="min_proteins" value="2"/>
            <param name="evalue" value="0.001"/>
            <param name="uncalled" value="true"/>
            <param name="calls" value="proteins.bed" ftype="bed"/>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="1"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds the domains and other regions of 20 residues or more that several of your proteins share, such as those of a
pull-down. It needs no labels: the proteins are searched against each other by a language model's features, so it also
finds regions that share hardly any letters.

**Outputs**

Motifs come best first, by the number of proteins that hold them. The table and the report say which Pfam families lie in
each. To look for new families, look only at what a scan leaves uncalled. Give the dictionary to **cavscan scan** or
**cavscan search**, with the same model, to find the motifs in other proteins.

If the proteins share nothing, the job succeeds and its outputs hold no motif.
    ]]></help>
    <expand macro="citations"/>
</tool>
