<tool id="cavscan_gather" name="cavscan gather" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>join the scans of parts</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_3436"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        cavscan gather $kind
        #for $part in $parts
            '$part'
        #end for
        --out gathered
    ]]></command>
    <inputs>
        <param name="parts" type="data_collection" collection_type="list" format="tabular,bed,gff3,fasta,stockholm,txt,xml" label="One output of the parts' scans"/>
        <param name="kind" type="select" label="Which output it is">
            <option value="tsv" selected="true">Table of calls</option>
            <option value="bed">BED</option>
            <option value="gff3">GFF3</option>
            <option value="summary">Summary</option>
            <option value="domains">FASTA of the called residues</option>
            <option value="interproscan">Table in InterProScan's columns</option>
            <option value="interproscan-xml">XML in the layout of InterProScan's, for funannotate</option>
            <option value="domtblout">Table in the layout of hmmscan's</option>
            <option value="pfam-scan">Table in the layout of pfam_scan.pl's</option>
            <option value="pairs">Each call's alignment with its motif</option>
            <option value="a3m">Each motif with its calls, as A3M</option>
            <option value="stockholm">Each motif with its calls, as Stockholm</option>
            <option value="jalview-features">Calls for Jalview</option>
            <option value="jalview-annotations">Tracks for Jalview</option>
        </param>
    </inputs>
    <outputs>
        <data name="gathered" format="tabular" from_work_dir="gathered" label="${tool.name} on ${on_string}: ${kind}">
            <change_format>
                <when input="kind" value="bed" format="bed"/>
                <when input="kind" value="gff3" format="gff3"/>
                <when input="kind" value="domains" format="fasta"/>
                <when input="kind" value="interproscan-xml" format="xml"/>
                <when input="kind" value="domtblout" format="txt"/>
                <when input="kind" value="pfam-scan" format="txt"/>
                <when input="kind" value="pairs" format="txt"/>
                <when input="kind" value="a3m" format="a3m"/>
                <when input="kind" value="stockholm" format="stockholm"/>
                <when input="kind" value="jalview-features" format="txt"/>
                <when input="kind" value="jalview-annotations" format="txt"/>
            </change_format>
        </data>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="parts">
                <collection type="list">
                    <element name="part-0001" value="vav.bed" ftype="bed"/>
                    <element name="part-0002" value="hxb5.bed" ftype="bed"/>
                </collection>
            </param>
            <param name="kind" value="bed"/>
            <output name="gathered" ftype="bed">
                <assert_contents>
                    <has_text_matching expression="\A(Q9NHV9\t.*\n){5}P09067\t194\t251\t.*\n\Z"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Joins one output of the scans of the parts from **cavscan split** into the file that a single scan would have given: with one
header, and the proteins in their first order. Run it once for each output that you want. It does not join collections
of tracks.
    ]]></help>
    <expand macro="citations"/>
</tool>
